// The greatest channel at each position of a channels-first tensor, as in a spatial attention block.
#include <cstdint>
#include <nnpool/nnpool.hpp>
#include <vector>

#include "check.hpp"

int main() {
  constexpr std::int64_t kBatch = 1, kChannels = 3, kHeight = 2, kWidth = 2;
  const std::vector<float> input{1, 8, 0, 0, 2, 0, 7, 0, 3, 0, 0, 6};
  std::vector<float> output(kBatch * kHeight * kWidth);

  nnpool::Descriptor layer(nnpool::Op::max, nnpool::Layout::channels_last, {kBatch, kChannels, kHeight * kWidth});
  const nnpool::Status status = nnpool::pool(layer.global(), input.data(), output.data());

  return check(status, output, {3, 8, 7, 6});
}
