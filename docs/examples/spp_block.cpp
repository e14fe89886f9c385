// YOLO's spatial pyramid pooling with no concatenation step: a channels-last buffer holds four slices of each cell,
// and three max pools read the first slice and write the others.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <nnpool/nnpool.hpp>
#include <vector>

namespace {

constexpr std::int64_t kSide = 20;
constexpr std::int64_t kChannels = 256;
constexpr std::int64_t kCell = 4 * kChannels;

nnpool::Status pool_pyramid(float* buffer) {
  const nnpool::Dims strides{kSide * kSide * kCell, kSide * kCell, kCell, 1};
  nnpool::Descriptor layer(nnpool::Op::max, nnpool::Layout::channels_last, {1, kSide, kSide, kChannels});
  layer.input_strides(strides).output_strides(strides);

  for (const std::int64_t slice : {1, 2, 3}) {
    const std::int64_t pad = 2 * slice;  // windows of 5, 9 and 13
    layer.window(nnpool::Window({2 * pad + 1, 2 * pad + 1}).padding({pad, pad}, {pad, pad}));
    const nnpool::Status status = nnpool::pool(layer, buffer, buffer + slice * kChannels);
    if (!status) return status;
  }
  return {};
}

}  // namespace

int main() {
  // A single 1, far from the borders, spreads over a square of each window's size.
  std::vector<float> buffer(kSide * kSide * kCell);
  buffer[(10 * kSide + 10) * kCell] = 1;
  const nnpool::Status status = pool_pyramid(buffer.data());
  if (!status) std::puts(status.message());
  return std::count(buffer.begin(), buffer.end(), 1.0F) == 1 + 5 * 5 + 9 * 9 + 13 * 13 ? 0 : 1;
}
