// An engine that tiles by rows: a 3x3 stride-2 max pool with padding 1, one output row at a time.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <nnpool/microkernels.hpp>
#include <nnpool/nnpool.hpp>
#include <random>
#include <vector>

namespace {

constexpr std::size_t kSide = 14;
constexpr std::size_t kChannels = 24;
constexpr std::size_t kRow = kSide * kChannels;

nnpool::Status pool_by_rows(const std::int8_t* input, std::int8_t* output) {
  using Params = nnpool::RowParams<std::int8_t, nnpool::Op::max>;
  const auto columns = nnpool::Window({3}).stride({2}).padding({1}, {1});
  const auto top = Params::make(2, kSide, columns);  // the first window's other row is padding
  const auto inner = Params::make(3, kSide, columns);
  if (!top) return top.status();
  if (!inner) return inner.status();

  const auto kernel = nnpool::row_max<std::int8_t>();
  kernel(input, kRow, kChannels, output, kChannels, kChannels, *top);
  for (std::size_t y = 1; y < kSide / 2; ++y) {
    output += inner->output_width() * kChannels;
    kernel(input + (2 * y - 1) * kRow, kRow, kChannels, output, kChannels, kChannels, *inner);
  }
  return {};
}

}  // namespace

int main() {
  std::vector<std::int8_t> input(kSide * kRow);
  std::mt19937 random(1);
  std::generate(input.begin(), input.end(), [&] { return static_cast<std::int8_t>(random()); });
  std::vector<std::int8_t> by_rows(input.size() / 4);
  std::vector<std::int8_t> by_plan(by_rows.size());

  nnpool::Descriptor layer(nnpool::Op::max, nnpool::Layout::channels_last, {1, kSide, kSide, kChannels});
  layer.window(nnpool::Window({3, 3}).stride({2, 2}).padding({1, 1}, {1, 1}));
  nnpool::Status status = nnpool::pool(layer, input.data(), by_plan.data());
  if (status) status = pool_by_rows(input.data(), by_rows.data());
  if (!status) std::puts(status.message());
  return status && by_rows == by_plan ? 0 : 1;
}
