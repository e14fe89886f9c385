#include "reference.hpp"

#include <algorithm>
#include <initializer_list>
#include <limits>

namespace {

/// The cells of one window that lie within the input, on one axis.
struct Span {
  std::int64_t begin, end;
};

Span rows_of(const Arguments& a, std::int64_t y) {
  const std::int64_t start = y * a.params.stride.h - a.params.padding.h;
  return {std::max<std::int64_t>(start, 0), std::min<std::int64_t>(start + a.filter.h, a.input.h)};
}

Span columns_of(const Arguments& a, std::int64_t x) {
  const std::int64_t start = x * a.params.stride.w - a.params.padding.w;
  return {std::max<std::int64_t>(start, 0), std::min<std::int64_t>(start + a.filter.w, a.input.w)};
}

bool product_fits(std::initializer_list<std::int64_t> factors) {
  std::int64_t product = 1;
  for (const std::int64_t factor : factors) {
    product *= std::max<std::int64_t>(factor, 1);
    if (product > INT32_MAX) return false;
  }
  return true;
}

}  // namespace

bool is_acceptable(const Arguments& a, std::int64_t element_bytes) {
  const Params& p = a.params;
  if (std::min({a.input.n, a.input.h, a.input.w, a.filter.h, a.filter.w, a.output.h, a.output.w, p.stride.h,
                p.stride.w}) < 1)
    return false;
  if (std::min({a.input.c, p.padding.h, p.padding.w}) < 0 || p.activation.min > p.activation.max) return false;
  for (const Span span : {rows_of(a, 0), rows_of(a, a.output.h - 1), columns_of(a, 0), columns_of(a, a.output.w - 1)}) {
    if (span.begin >= span.end) return false;
  }
  return product_fits({a.filter.h, a.filter.w}) &&
         product_fits({element_bytes, a.input.n, a.input.h, a.input.w, a.input.c}) &&
         product_fits({element_bytes, a.input.n, a.output.h, a.output.w, a.input.c});
}

template <class T>
T expected_output(Pooling pooling, const Arguments& a, const T* input, std::uint32_t place) {
  const std::int32_t pixel = static_cast<std::int32_t>(place) / a.input.c;
  const std::int32_t channel = static_cast<std::int32_t>(place) % a.input.c;
  const std::int32_t image = pixel / a.output.w / a.output.h;
  const Span rows = rows_of(a, pixel / a.output.w % a.output.h), columns = columns_of(a, pixel % a.output.w);
  constexpr T lowest = std::numeric_limits<T>::min(), greatest = std::numeric_limits<T>::max();
  std::int64_t sum = 0, count = 0;
  T best = lowest;
  for (auto y = static_cast<std::int32_t>(rows.begin); y < rows.end; ++y) {
    for (auto x = static_cast<std::int32_t>(columns.begin); x < columns.end; ++x, ++count) {
      const T cell = input[((image * a.input.h + y) * a.input.w + x) * a.input.c + channel];
      sum += cell;
      best = std::max(best, cell);
    }
  }
  const std::int64_t result = pooling == Pooling::max ? best : (sum > 0 ? sum + count / 2 : sum - count / 2) / count;
  const std::int64_t clamped = std::clamp<std::int64_t>(result, a.params.activation.min, a.params.activation.max);
  return static_cast<T>(std::clamp<std::int64_t>(clamped, lowest, greatest));
}

template std::int8_t expected_output(Pooling, const Arguments&, const std::int8_t*, std::uint32_t);
template std::int16_t expected_output(Pooling, const Arguments&, const std::int16_t*, std::uint32_t);
