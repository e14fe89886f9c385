// Pools a tensor whose channels are held in blocks, as [N, C / block, H, W, block].
#include <cstdint>
#include <nnpool/nnpool.hpp>
#include <numeric>
#include <vector>

#include "check.hpp"

int main() {
  constexpr std::int64_t kBatch = 1, kChannels = 8, kHeight = 2, kWidth = 2, kBlock = 4;
  std::vector<float> input(kBatch * kChannels * kHeight * kWidth);
  std::iota(input.begin(), input.end(), 0.0F);
  std::vector<float> output(kChannels);

  const nnpool::Dims blocks{kBatch * kChannels / kBlock, kHeight, kWidth, kBlock};
  nnpool::Descriptor layer(nnpool::Op::max, nnpool::Layout::channels_last, blocks);
  layer.window(nnpool::Window({2, 2}).stride({2, 2}));
  const nnpool::Status status = nnpool::pool(layer, input.data(), output.data());

  return check(status, output, {12, 13, 14, 15, 28, 29, 30, 31});
}
