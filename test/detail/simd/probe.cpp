// The build defines NNPOOL_PROBE as the name of the probe, beside what an instruction-set source file defines.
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
          [](const Lane* from, std::ptrdiff_t group, std::ptrdiff_t stride, std::ptrdiff_t count, Lane* to) {
            simd::store(to, simd::Picker<V>(group, stride, count)(simd::load<V>(from)));
          },
          [](std::ptrdiff_t begin, std::ptrdiff_t end, Lane* to) { simd::store(to, simd::lane_range<V>(begin, end)); },
          [](const Lane* from, std::ptrdiff_t count, Lane* to) { simd::store(to, simd::load_first<V>(from, count)); },
          [](const Lane* from, std::ptrdiff_t count, Lane* to) { simd::store_first(to, simd::load<V>(from), count); }};
#else
  return {};
#endif
}

}  // namespace

extern const Probe NNPOOL_PROBE;
const Probe NNPOOL_PROBE = {NNPOOL_QUOTE(NNPOOL_PROBE),
                            Isa::NNPOOL_ISA_SOURCE,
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
                            shuffles<std::int32_t>()};

}  // namespace nnpool::test
