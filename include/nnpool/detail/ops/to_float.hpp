// Sums and norms whose output is float32 though their input is not. Each reducer here reads and accumulates as one of
// the input's own type does, and has a finish of its own.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/ops/finish/dequantize.hpp"
#include "nnpool/detail/ops/float_sum.hpp"
#include "nnpool/detail/ops/int_sum32.hpp"
#include "nnpool/detail/ops/int_sum64.hpp"
#include "nnpool/detail/ops/integer_l2.hpp"
#include "nnpool/detail/ops/power_sum.hpp"

#ifdef NNPOOL_VECTOR_ISA
#include "nnpool/detail/ops/byte_sum16.hpp"
#include "nnpool/detail/ops/run_sum.hpp"
#endif

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Reads 16-bit floats as `Reader` does, and finishes as `Writer`, the same reducer for float32, does. This much
/// serves the general kernel.
template <class Reader, class Writer>
struct ToFloat : Writer {
  static constexpr bool stores_partials = false;
  static constexpr bool converts = true;
  using Element = typename Reader::Element;
  using Output = float;
  using Reading = typename Reader::Reading;
  using Writer::Writer;
};

template <class Simd, class T, Term Adds = Term::value>
struct HalfSumToFloat : ToFloat<FloatSum<Simd, T, Adds>, FloatSum<Simd, float, Adds>> {
  static constexpr const char* op = Adds == Term::value ? "sumf32" : Adds == Term::magnitude ? "l1f32" : "l2f32";
  using Reader = FloatSum<Simd, T, Adds>;
  using Acc = Floats<Simd>;
  using ToFloat<Reader, FloatSum<Simd, float, Adds>>::ToFloat;

  NNPOOL_INLINE static Acc load(const T* from) { return Reader::load(from); }
  NNPOOL_INLINE static Acc load_span(const T* from) { return Reader::load(from); }
  NNPOOL_INLINE static Acc take(Acc acc, const T* from) { return Reader::take(acc, from); }
};

template <class Simd, class T, Power Kind>
struct PowerSumToFloat : ToFloat<PowerSum<Simd, T, Kind>, PowerSum<Simd, float, Kind>> {
  static constexpr const char* op = Kind == Power::cube ? "l3f32" : "lpf32";
  using ToFloat<PowerSum<Simd, T, Kind>, PowerSum<Simd, float, Kind>>::ToFloat;
};

/// `Writer` is ScaledPowerSum<float>, or derives from it.
template <class T, class Writer = ScaledPowerSum<float>>
struct ScaledPowerSumToFloat : ToFloat<ScaledPowerSum<T>, Writer> {
  static constexpr const char* op = "lpscaledf32";
  static constexpr bool mends_outputs = Writer::mends_outputs;
  using Accumulation = ScaledPowerSum<T>;
  using ToFloat<ScaledPowerSum<T>, Writer>::ToFloat;

  NNPOOL_INLINE void store(float* to, typename Accumulation::Acc acc, double divisor) const {
    Writer::store(to, {acc.largest, acc.powers}, divisor);
  }
};

/// `Sum` is IntSum32, IntegerL1 or RunSum.
template <class Simd, class Sum>
struct Sum32ToFloat : Sum {
  static constexpr const char* op = std::is_same_v<Sum, IntegerL1<Simd, typename Sum::Element>> ? "l1f32" : "sum32f32";
  static constexpr bool sums_byte_spans = false;
  static constexpr bool slow_finish = false;
  using Output = float;
  using Scale = typename Dequantizer<Simd>::Scale;

  Dequantizer<Simd> real;

  NNPOOL_INLINE explicit Sum32ToFloat(const Arithmetic& given) : Sum(given), real(given, this->zero) {}

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return real.scale(f); }
  NNPOOL_INLINE Scale scale(const Footprint& outer, const std::int32_t* cells, const std::int32_t* counted) const {
    return real.scale(outer, cells, counted);
  }
  NNPOOL_INLINE void store(float* to, Ints<Simd> acc, const Scale& factors) const { real.store(to, acc, factors); }
  NNPOOL_INLINE void store_total(float* to, const typename Sum::Total& total, const Footprint& f) const {
    real.store_wide(to, total.lane, f);
  }
};

template <class Simd, class T>
struct IntegerL2ToFloat : IntegerL2<Simd, T> {
  static constexpr const char* op = "l2f32";
  using Output = float;

  Dequantizer<Simd> real;

  NNPOOL_INLINE explicit IntegerL2ToFloat(const Arithmetic& given) : IntegerL2<Simd, T>(given), real(given, 0) {}

  NNPOOL_INLINE void store(float* to, typename IntegerL2<Simd, T>::Acc acc, Ints<Simd> divisor) const {
    const Floats<Simd> squares = simd::to_float(acc.first) * Floats<Simd>(65536.0F) + simd::to_float(acc.second);
    real.store_steps(to, simd::square_root(simd::divide(squares, simd::to_float(divisor))));
  }
};

template <class T, Term Adds>
struct IntSum64ToFloat : IntSum64<T, Adds> {
  static constexpr const char* op = Adds == Term::value       ? "sum64f32"
                                    : Adds == Term::magnitude ? "l1in64f32"
                                                              : "l2in64f32";
  using Output = float;
  /// 1 / divisor.
  using Scale = simd::SingleFloat;

  Dequantizer<simd::Portable> real;

  NNPOOL_INLINE explicit IntSum64ToFloat(const Arithmetic& given) : IntSum64<T, Adds>(given), real(given, 0) {}

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return real.scale(f).reciprocal; }
  NNPOOL_INLINE void store(float* to, std::int64_t sum, Scale reciprocal) const {
    const simd::SingleFloat mean = simd::SingleFloat(static_cast<float>(sum)) * reciprocal;
    real.store_steps(to, Adds == Term::square ? simd::square_root(mean) : mean);
  }
};

#ifdef NNPOOL_VECTOR_ISA

/// Sums of up to 256 bytes in 16-bit lanes.
template <class Simd, class T>
struct HalfByteSumToFloat : Lanes16<Simd, T> {
  static constexpr const char* op = "sum16halff32";
  static constexpr Offset capacity = most_bytes_in_word;
  static constexpr bool slow_finish = false;
  using Output = float;
  using Sum = ByteSum16<Simd, T, ByteLoad::half>;
  struct Scale {
    typename Dequantizer<Simd>::Scale low, high;
  };

  Dequantizer<Simd> real;

  NNPOOL_INLINE explicit HalfByteSumToFloat(const Arithmetic& given) : real(given, given.requantization.input_zero) {}

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return {real.scale(f), real.scale(f)}; }
  NNPOOL_INLINE Scale scale(const Footprint& outer, const std::int32_t* cells, const std::int32_t* counted) const {
    return {real.scale(outer, cells, counted), real.scale(outer, cells + Sum::half, counted + Sum::half)};
  }
  NNPOOL_INLINE void store(float* to, typename Sum::Acc acc, const Scale& factors) const {
    const typename Sum::Total sums = Sum::widened(acc);
    real.store(to, sums.low, factors.low);
    real.store(to + Sum::half, sums.high, factors.high);
  }
};

/// Sums of full vectors of bytes. Their lanes are out of order, so the finish zips them back.
template <class Simd, class T>
struct ByteSumToFloat : ByteSum16<Simd, T, ByteLoad::full> {
  static constexpr const char* op = "sum16f32";
  using Output = float;
  using Sum = ByteSum16<Simd, T, ByteLoad::full>;
  using Scale = typename Dequantizer<Simd>::Scale;

  Dequantizer<Simd> real;

  NNPOOL_INLINE explicit ByteSumToFloat(const Arithmetic& given) : Sum(given), real(given, this->wide.zero) {}

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return real.scale(f); }
  NNPOOL_INLINE void store(float* to, typename Sum::Acc acc, const Scale& factors) const {
    Array<simd::U8, 4> parts = {simd::reinterpret<simd::U8>(Sum::lower_sums(acc)), simd::U8(0),
                                simd::reinterpret<simd::U8>(acc.part[1]), simd::U8(0)};
    simd::interleave_bytes<2>(parts[0], parts[2]);
    simd::interleave_bytes<2>(parts[0], parts[1]);
    simd::interleave_bytes<2>(parts[2], parts[3]);
    store_blocks(to, parts, factors);
  }
  NNPOOL_INLINE void store_total(float* to, const typename Sum::Total& total, const Footprint& f) const {
    Array<simd::U8, 4> parts;
    NNPOOL_UNROLL
    for (int i = 0; i < 4; ++i) parts[i] = simd::reinterpret<simd::U8>(total.part[i]);
    simd::transpose_blocks<4>(parts);
    store_blocks(to, parts, scale(f));
  }

 private:
  /// Each 16 bytes of parts[i] hold sums 4 * i to 4 * i + 3 of the 16 cells that lay in those bytes.
  NNPOOL_INLINE void store_blocks(float* to, simd::U8* parts, const Scale& factors) const {
    constexpr Offset floats = Dequantizer<Simd>::lanes;
    if constexpr (floats >= 8) {
      simd::interleave_bytes<16>(parts[0], parts[1]);
      simd::interleave_bytes<16>(parts[2], parts[3]);
    }
    if constexpr (floats == 16) {
      simd::interleave_bytes<32>(parts[0], parts[2]);
      simd::interleave_bytes<32>(parts[1], parts[3]);
    }
    NNPOOL_UNROLL
    for (int i = 0; i < 4; ++i) {
      const int part = floats == 8 ? i % 2 * 2 + i / 2 : i;
      real.store(to + i * floats, simd::reinterpret<Ints<Simd>>(parts[part]), factors);
    }
  }
};

#endif

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
