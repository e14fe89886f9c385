// The build defines NNPOOL_PROBE as the name of the probe and NNPOOL_PROBE_ISA as the set that it needs, beside what a
// source file of nnpool::dispatch defines.
#include "probe.hpp"

#include "nnpool/detail/ops/int_sum32.hpp"
#include "nnpool/detail/simd/simd.hpp"

#ifdef NNPOOL_VECTOR_ISA
#include "nnpool/detail/ops/byte_mean.hpp"
#include "nnpool/detail/ops/byte_sum16.hpp"
#endif

namespace nnpool::test {
namespace {

namespace simd = detail::simd;
#ifdef NNPOOL_VECTOR_ISA
using Simd = simd::Native;
#else
using Simd = simd::Portable;
#endif
using F = detail::Floats<Simd>;
using I = detail::Ints<Simd>;

template <class From, class To>
void convert(const From* from, To* to, std::size_t count) {
  for (std::size_t i = 0; i < count; i += F::size) simd::store(to + i, simd::load<F>(from + i));
}

void nearest_int(const float* from, std::int32_t* to, std::size_t count) {
  for (std::size_t i = 0; i < count; i += F::size) simd::store(to + i, simd::nearest_int(simd::load<F>(from + i)));
}

void multiply_q31(const std::int32_t* from, std::int32_t multiplier, std::int32_t* to, std::size_t count) {
  for (std::size_t i = 0; i < count; i += I::size)
    simd::store(to + i, simd::multiply_q31(simd::load<I>(from + i), multiplier));
}

template <class R>
void divide(const detail::Arithmetic& arithmetic, std::int32_t cells, std::int32_t divisor, bool by_lane,
            const std::int32_t* sums, typename R::Element* outputs, std::size_t count) {
  using Acc = typename R::Acc;
  const R reducer(arithmetic);
  std::int32_t lane_cells[Acc::size];
  std::int32_t lane_divisors[Acc::size];
  for (std::size_t lane = 0; lane < Acc::size; ++lane) {
    lane_cells[lane] = cells;
    lane_divisors[lane] = divisor;
  }
  const auto scale =
      by_lane ? reducer.scale({{1, 1, 1}, 1}, lane_cells, lane_divisors) : reducer.scale({{1, 1, cells}, divisor});
  for (std::size_t i = 0; i < count; i += Acc::size) {
    simd::LaneOf<Acc> lanes[Acc::size];
    for (std::size_t lane = 0; lane < Acc::size; ++lane) lanes[lane] = static_cast<simd::LaneOf<Acc>>(sums[i + lane]);
    reducer.store(outputs + i, simd::load<Acc>(lanes), scale);
  }
}

#ifdef NNPOOL_VECTOR_ISA
template <class T>
void average_four(const detail::Arithmetic& arithmetic, const T* cells, T* means, std::size_t count) {
  using R = detail::ByteMeanOfFour<Simd, T>;
  for (std::size_t i = 0; i < count; i += R::lanes) {
    const auto pair = [&](const T* first) { return R::combine(R::load(first + i), R::load(first + count + i)); };
    R(arithmetic).store(means + i, R::combine(pair(cells), pair(cells + 2 * count)), {});
  }
}
#endif

template <class T>
constexpr Divisions<T> divisions() {
  Divisions<T> all = {divide<detail::IntSum32<Simd, T>>, nullptr, nullptr, nullptr};
#ifdef NNPOOL_VECTOR_ISA
  if constexpr (sizeof(T) == 1) {
    all.words = divide<detail::ByteSum16<Simd, T, detail::ByteLoad::half>>;
    all.small = divide<detail::ByteMean<Simd, T, detail::ByteLoad::half>>;
    all.four = average_four<T>;
  }
#endif
  return all;
}

template <class Lane>
constexpr Shuffles<Lane> shuffles() {
#ifdef NNPOOL_VECTOR_ISA
  using V = simd::Batch<Lane>;
  return {[](const Lane* from, Lane* to) {
            V vectors[V::size];
            for (std::size_t i = 0; i < V::size; ++i) vectors[i] = simd::load<V>(from + i * V::size);
            simd::store(to, simd::fold<simd::lanes<V>>(vectors, [](V a, V b) { return a + b; }));
          },
          [](const Lane* from, Lane* to) {
            simd::store(to, simd::evens(simd::load<V>(from), simd::load<V>(from + V::size)));
          },
          [](const Lane* from, Lane* to) {
            simd::store(to, simd::odds(simd::load<V>(from), simd::load<V>(from + V::size)));
          },
          [](const Lane* from, Lane* to) { simd::store(to, simd::shift_out(simd::load<V>(from))); },
          [](const Lane* from, Lane* to) {
            simd::store(to, simd::shift_in(simd::load<V>(from), simd::load<V>(from + V::size)));
          },
          [](const Lane* from, std::ptrdiff_t group, std::ptrdiff_t stride, std::ptrdiff_t count, Lane* to) {
            simd::store(to, simd::Picker<V>(group, stride, count)(simd::load<V>(from)));
          },
          [](std::ptrdiff_t begin, std::ptrdiff_t end, Lane* to) { simd::store(to, simd::lane_range<V>(begin, end)); },
          [](const Lane* from, std::ptrdiff_t count, Lane* to) {
            simd::store(to, simd::load_first(from, count, simd::load<V, Lane>));
          },
          [](const Lane* from, std::ptrdiff_t count, Lane* to) { simd::store_first(to, simd::load<V>(from), count); }};
#else
  return {};
#endif
}

#ifdef NNPOOL_VECTOR_ISA
template <class V>
V at(const void* from) {
  return simd::load<V>(static_cast<const simd::LaneOf<V>*>(from));
}
template <class V>
void put(void* to, V v) {
  simd::store(static_cast<simd::LaneOf<V>*>(to), v);
}
template <class T, class V>
void widen(const void* a, const void*, void* to) {
  put(to, simd::load<V>(static_cast<const T*>(a)));
}
template <class V, class T>
void narrow(const void* a, const void*, void* to) {
  simd::store(static_cast<T*>(to), at<V>(a));
}

void add_widened(const void* a, const void* b, void* to) {
  double totals[F::size] = {};
  simd::add_widened(totals, at<F>(a));
  simd::add_widened(totals, at<F>(b));
  F sums;
  simd::load_rounded(totals, sums);
  put(to, sums);
}

void halve_sum_of_bytes(const void* a, const void* b, void* to) {
  simd::I16 first;
  simd::I16 second;
  simd::add_bytes(at<simd::U8>(a), at<simd::U8>(b), first, second);
  const simd::I16 half(INT16_MIN);
  put(to, simd::narrow_bytes(simd::multiply_high_unsigned(first, half), simd::multiply_high_unsigned(second, half)));
}

void look_up(const void* a, const void* b, void* to) {
  using LookUp = simd::ByteLookUp<Simd>;
  const LookUp table(static_cast<const std::int8_t*>(b));
  for (std::size_t i = 0; i < simd::U8::size; i += LookUp::width) {
    table.run(static_cast<const std::int8_t*>(a) + i, static_cast<std::int8_t*>(to) + i);
  }
}

/// An Operation that stores `expression`, in which x and y are the two vectors, of type V.
#define NNPOOL_OPERATION(V, expression)        \
  [](const void* a, const void* b, void* to) { \
    const auto x = at<V>(a);                   \
    [[maybe_unused]] const auto y = at<V>(b);  \
    put(to, expression);                       \
  }
#endif

constexpr Operations operations() {
  Operations all{};
#ifdef NNPOOL_VECTOR_ISA
  using simd::I16, simd::I8, simd::U8;
  all.widen_u8_to_16 = widen<std::uint8_t, I16>;
  all.widen_s8_to_16 = widen<std::int8_t, I16>;
  all.widen_u8_to_32 = widen<std::uint8_t, I>;
  all.widen_s8_to_32 = widen<std::int8_t, I>;
  all.widen_s16_to_32 = widen<std::int16_t, I>;
  all.narrow_16_to_u8 = narrow<I16, std::uint8_t>;
  all.narrow_16_to_s8 = narrow<I16, std::int8_t>;
  all.narrow_32_to_u8 = narrow<I, std::uint8_t>;
  all.narrow_32_to_s8 = narrow<I, std::int8_t>;
  all.narrow_32_to_s16 = narrow<I, std::int16_t>;
  all.shift_left_5 = NNPOOL_OPERATION(I, simd::shift_left<5>(x));
  all.shift_right_5 = NNPOOL_OPERATION(I, simd::shift_right<5>(x));
  all.shift_right_unsigned_5 = NNPOOL_OPERATION(I, simd::shift_right_unsigned(x, 5));
  all.multiply_low = NNPOOL_OPERATION(I, simd::multiply_low(x, y));
  all.excess_unsigned = NNPOOL_OPERATION(I16, simd::excess_unsigned(x, y));
  all.multiply_words = NNPOOL_OPERATION(I16, simd::multiply_words(x, y));
  all.multiply_high_unsigned = NNPOOL_OPERATION(I16, simd::multiply_high_unsigned(x, y));
  all.max = NNPOOL_OPERATION(F, simd::max(x, y));
  all.min = NNPOOL_OPERATION(F, simd::min(x, y));
  all.lower_to = NNPOOL_OPERATION(F, simd::lower_to(x, y));
  all.divide = NNPOOL_OPERATION(F, simd::divide(x, y));
  all.square_root = NNPOOL_OPERATION(F, simd::square_root(simd::magnitude(x)));
  all.multiply_add = NNPOOL_OPERATION(F, simd::multiply_add(x, y, simd::rounded(x)));
  all.unordered = NNPOOL_OPERATION(F, I(simd::unordered(x, y)));
  all.any = NNPOOL_OPERATION(I, I(simd::any(x) ? 1 : 0));
  all.average_up = NNPOOL_OPERATION(U8, simd::average_up(x, y));
  all.add_saturated = NNPOOL_OPERATION(I8, simd::add_saturated(x, y));
  all.high_bytes = NNPOOL_OPERATION(U8, simd::high_bytes(x));
  all.add_unsigned_pairs = NNPOOL_OPERATION(U8, simd::add_byte_pairs(x, y));
  all.add_signed_pairs = NNPOOL_OPERATION(I8, simd::add_byte_pairs(x, y));
  all.add_neighbours = NNPOOL_OPERATION(I, simd::add_neighbours(x, y));
  all.partial_sums_of_bytes = NNPOOL_OPERATION(U8, simd::partial_sums(x));
  all.partial_sums_of_words = NNPOOL_OPERATION(I16, simd::partial_sums(x));
  all.add_widened = add_widened;
  all.halve_sum_of_bytes = halve_sum_of_bytes;
  all.move_blocks = [](const void* a, const void*, void* to) { simd::store_blocks(to, 24, simd::load_blocks(a, 32)); };
  all.look_up = look_up;
#endif
  return all;
}

}  // namespace

extern const Probe NNPOOL_PROBE;
const Probe NNPOOL_PROBE = {NNPOOL_QUOTE(NNPOOL_PROBE),
                            Isa::NNPOOL_PROBE_ISA,
                            sizeof(F),
                            convert,
                            convert,
                            convert,
                            convert,
                            nearest_int,
                            multiply_q31,
                            divisions<std::int8_t>(),
                            divisions<std::uint8_t>(),
                            divisions<std::int16_t>(),
                            shuffles<std::int8_t>(),
                            shuffles<std::int16_t>(),
                            shuffles<std::int32_t>(),
                            operations()};

}  // namespace nnpool::test
