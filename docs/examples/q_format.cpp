// Fixed-point values from end to end: convert, take exponentials, and pool them into a sum.
#include <array>
#include <cstdint>
#include <cstdio>
#include <nnpool/fixed_point.hpp>
#include <nnpool/nnpool.hpp>

namespace {

nnpool::Status sum_of_exponentials(const std::array<float, 4>& reals, std::int16_t* sum) {
  constexpr int kBits = 8;  // a stored q means q / 256
  std::array<std::int16_t, 4> q{};
  nnpool::Status status = nnpool::fixed::from_float(reals.data(), q.data(), q.size(), kBits);
  if (status) status = nnpool::fixed::exp(q.data(), q.data(), q.size(), kBits);
  if (!status) return status;

  const auto format = nnpool::fixed::quantization<std::int16_t>(kBits);
  if (!format) return format.status();
  nnpool::Descriptor row(nnpool::Op::sum, nnpool::Layout::channels_first, {1, 1, 4});
  return nnpool::pool(row.global().quantization(*format, *format), q.data(), sum);
}

}  // namespace

int main() {
  std::int16_t sum = 0;
  const nnpool::Status status = sum_of_exponentials({-1.0F, 0.0F, 0.5F, 2.0F}, &sum);
  if (!status) std::puts(status.message());
  // 256 times the exponentials are 94.2, 256, 422.1 and 1891.6.
  return sum == 94 + 256 + 422 + 1892 ? 0 : 1;
}
