// Four neighbouring stride-1 maxima of k >= 4 taps at once. They share all but six of their k + 3 taps, so each
// costs about k / 4 loads. Padding is read as the nearest cell, which every window that has padding also holds.
#pragma once

#include "nnpool/detail/kernels/taps.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

NNPOOL_INLINE bool is_wide_and_dense(const Axis& axis, Offset least) {
  return !axis.adaptive && axis.stride == 1 && axis.dilation == 1 && axis.kernel >= least;
}

/// Element offsets for outputs `first` to `first + 3` of an axis.
struct Quad {
  Offset before[3], after[3];
  /// The shared taps: from `core` to `core_last`, `step` apart.
  Offset core, core_last, step;
  /// Outputs from `end` on repeat the last one that exists.
  Offset outputs[4];

  /// Cell `origin` is at offset 0, and so is output `first`.
  NNPOOL_OUTLINE Quad(const Axis& axis, Offset first, Offset end, Offset origin, Offset input_step, Offset output_step)
      : step(input_step) {
    const auto tap = [&](Offset i) {
      const std::int64_t cell = std::int64_t{first} - axis.pad_begin + i;
      return (static_cast<Offset>(bounded<std::int64_t>(cell, 0, axis.input - 1)) - origin) * input_step;
    };
    // Taps that only absent outputs have are not read.
    const Offset last = smaller<Offset>(3, end - 1 - first);
    for (Offset i = 0; i < 3; ++i) {
      before[i] = tap(i);
      after[i] = tap(axis.kernel - 1 + smaller(i + 1, last));
    }
    core = tap(3);
    core_last = tap(axis.kernel - 1);
    for (Offset i = 0; i < 4; ++i) outputs[i] = smaller(i, last) * output_step;
  }
};

/// `lines` runs of `vectors` whole vectors.
struct QuadLines {
  Offset vectors, lines, input_step, output_step;
};

/// Applies a Quad at every vector of `shape`. `Fresh` says that `input` is the tensor, not a tile: only then are
/// loads watched for NaN, and the lanes from `kept` on set to the identity.
template <class R, bool Fresh, class In, class Out>
NNPOOL_OUTLINE bool reduce_quads(const Quad& given, const QuadLines& shape, const In* input, Out* output, Offset kept) {
  using Acc = typename R::Acc;
  const Quad quad = given;
  const Offset elements = shape.vectors * R::lanes;
  const Acc mask = R::mask(0, kept);
  const bool masks = kept < R::lanes;
  NanWatch<R, Fresh && R::loses_nan> watch;
  for (Offset line = 0, lines = shape.lines; line < lines; ++line) {
    const In* from = input + line * shape.input_step;
    Out* to = output + line * shape.output_step;
    for (const In* const end = from + elements; from < end; from += R::lanes, to += R::lanes) {
      const auto load = [&](Offset at) NNPOOL_ALWAYS_INLINE {
        if constexpr (Fresh) {
          return R::load(from + at);
        } else {
          return simd::load<Acc>(from + at);
        }
      };

      const Acc b[] = {load(quad.before[0]), load(quad.before[1]), load(quad.before[2]), load(quad.core)};
      const Acc a[] = {load(quad.after[0]), load(quad.after[1]), load(quad.after[2]), load(quad.core_last)};
      watch_all<4>(watch, b);
      watch_all<4>(watch, a);
      Acc core = R::combine(b[3], a[3]);
      NNPOOL_KEEP_ROLLED
      for (Offset low = quad.core + quad.step, high = quad.core_last - quad.step; low <= high;
           low += quad.step, high -= quad.step) {
        const Acc pair[] = {load(low), load(high)};
        watch.see(pair[0], pair[1]);
        core = R::combine(core, R::combine(pair[0], pair[1]));
      }

      const Acc front = R::combine(b[2], core);
      const Acc middle = R::combine(front, a[0]);
      Acc out[] = {R::combine(front, R::combine(b[0], b[1])), R::combine(middle, b[1]), R::combine(middle, a[1]),
                   R::combine(R::combine(core, a[0]), R::combine(a[1], a[2]))};
      if (Fresh && masks) {
        NNPOOL_UNROLL
        for (Acc& acc : out) acc = R::keep(acc, mask);
      }
      // In descending order, so that an output that exists overwrites those that repeat it.
      NNPOOL_UNROLL
      for (int i = 3; i >= 0; --i) simd::store_exact(to + quad.outputs[i], out[i]);
    }
  }
  return watch.fired();
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
