// The fixed-point loops, written once for every back end. entries.hpp has their contract.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/dispatch/parts.hpp"
#include "nnpool/detail/qformat/entries.hpp"
#include "nnpool/detail/qformat/scalar.hpp"
#include "nnpool/detail/qformat/vector.hpp"
#include "nnpool/detail/simd/simd.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace q_format {

/// The last few elements of an array, followed by zeros.
template <class T, std::size_t Width>
struct Padded {
  T elements[Width] = {};
  NNPOOL_INLINE Padded(const T* from, std::size_t count) { builtin::copy_bytes(elements, from, count * sizeof(T)); }
};

/// Calls step(output, inputs...) on each run of Width elements. The remainder goes through padded copies: overlapping
/// the last whole run would compute some elements twice, which is wrong in place.
template <std::size_t Width, class Step, class Out, class... In>
NNPOOL_INLINE void for_each_run(Step step, std::size_t count, Out* output, const In*... inputs) {
  const std::size_t rest = count % Width;
  const std::size_t whole = count - rest;
  for (std::size_t i = 0; i < whole; i += Width) step(output + i, (inputs + i)...);
  if (rest == 0) return;
  Out last[Width];
  step(last, Padded<In, Width>(inputs + whole, rest).elements...);
  builtin::copy_bytes(output + whole, last, rest * sizeof(Out));
}

template <class Simd, class T>
struct Loops {
  using I = Ints<Simd>;
  using Math = Lanes<Simd>;

  static void look_up(const T* table, const T* input, T* output, std::size_t count) noexcept {
    using LookUp = simd::ByteLookUp<Simd>;
    const LookUp vector(table);
    std::size_t i = 0;
    for (; count - i >= LookUp::width; i += LookUp::width) vector.run(input + i, output + i);
    for (; i < count; ++i) output[i] = table[static_cast<std::uint8_t>(input[i])];
  }

  /// The portable back end uses no floating point here.
  template <FixedFunction Function>
  static void function(const T* input, T* output, std::size_t count, int f) noexcept {
    const auto step = [f](T* to, const T* from) NNPOOL_ALWAYS_INLINE {
      if constexpr (Simd::is_vector) {
        simd::store(to, Math::template result<Function>(simd::load<I>(from), f));
      } else {
        *to = integer_result<Function, T>(*from, f);
      }
    };
    for_each_run<I::size>(step, count, output, input);
  }

  static void from_float(const float* input, T* output, std::size_t count, int f) noexcept {
    const auto step = [f](T* to, const float* from) {
      simd::store(to, Math::from_float(simd::load<Floats<Simd>>(from), f));
    };
    for_each_run<I::size>(step, count, output, input);
  }

  static void to_float(const T* input, float* output, std::size_t count, int f) noexcept {
    const auto step = [f](float* to, const T* from) { simd::store(to, Math::to_float(simd::load<I>(from), f)); };
    for_each_run<I::size>(step, count, output, input);
  }

  static void add(const T* a, const T* b, T* output, std::size_t count) noexcept {
    if constexpr (Simd::is_vector) {
      using V = Vec<Simd, T>;
      const auto step = [](T* to, const T* left, const T* right) {
        simd::store(to, simd::add_saturated(simd::load<V>(left), simd::load<V>(right)));
      };
      for_each_run<V::size>(step, count, output, a, b);
    } else {
      for (std::size_t i = 0; i < count; ++i) output[i] = saturate<T>(a[i] + b[i]);
    }
  }

  static void multiply(const T* a, const T* b, T* output, std::size_t count, int f) noexcept {
    const auto step = [f](T* to, const T* left, const T* right) {
      simd::store(to, Math::multiply(simd::load<I>(left), simd::load<I>(right), f));
    };
    for_each_run<I::size>(step, count, output, a, b);
  }
};

template <class Simd, class T>
constexpr FixedEntries<T> make_entries() noexcept {
  using L = Loops<Simd, T>;
  FixedFunctions<T> functions{};
  if constexpr (sizeof(T) == 1) {
    functions = {L::look_up};
  } else {
    functions = {{L::template function<FixedFunction::exp>, L::template function<FixedFunction::log>,
                  L::template function<FixedFunction::reciprocal>, L::template function<FixedFunction::inv_sqrt>}};
  }
  return {functions, L::from_float, L::to_float, L::add, L::multiply};
}

}  // namespace q_format

template <class Simd, class T>
struct Compiled<Simd, FixedPart<T>> {
  static constexpr FixedEntries<T> table = q_format::make_entries<Simd, T>();
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
