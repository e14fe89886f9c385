// Restores the NaNs that a float32 max dropped. The kernel has seen that there is one, but not where.
//
// One quick read of the box's cells finds them, and each is stored in the outputs whose windows hold it. If that would
// take too long, the scalar max, which keeps NaN, goes over the whole box instead. Either way the other outputs keep
// the bits that they have.
#pragma once

#include "nnpool/detail/kernels/common/kernel.hpp"
#include "nnpool/detail/ops/extremum.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The one pattern that is stored, so that the bits do not depend on which way was taken.
NNPOOL_INLINE float quiet_nan() { return builtin::bit_cast<float>(0x7FC00000); }

/// A max that stores nothing but its NaNs.
struct NansOfMax : Max<simd::Portable, float> {
  static constexpr bool mends_outputs = true;
  using Max::Max;

  NNPOOL_INLINE static void store(float* to, Acc acc, Scale) {
    if (builtin::is_nan(acc.value)) *to = quiet_nan();
  }
};

/// `Thorough` is a kernel of NansOfMax that takes any shape.
template <class Simd, class Thorough>
class NanMarker {
 public:
  static void run(const Problem& p, const Job& job) noexcept {
    if (!NanMarker(p, job).mark_each()) Thorough::run(p, job);
  }

 private:
  using F = Floats<Simd>;
  static constexpr Offset lanes = simd::lanes<F>;
  /// Planes, depth, height, width and channels.
  static constexpr int rank = 5;

  NanMarker(const Problem& p, const Job& job)
      : p_(p),
        job_(job),
        cells_{job.box.planes, cells_to_read(p.z, job.box.z), cells_to_read(p.y, job.box.y),
               cells_to_read(p.x, job.box.x), job.box.channels},
        steps_{p.input_plane_step, p.z.input_step, p.y.input_step, p.x.input_step, 1} {}

  /// An axis that is not cut is read whole, so that it can join the run inside it.
  static Span cells_to_read(const Axis& axis, const Span& outputs) {
    const Span cells = cells_under(axis, outputs);
    return length(outputs) == axis.output && axis.input - length(cells) <= length(cells) ? Span{0, axis.input} : cells;
  }

  /// Returns false if it gave up.
  bool mark_each() {
    // The inner axes that follow on without a gap are read as one run.
    int outer = rank;
    Offset run = 1;
    for (; outer > 0 && (steps_[outer - 1] == run || length(cells_[outer - 1]) == 1); --outer) {
      run *= length(cells_[outer - 1]);
    }
    Offset runs = 1;
    for (int axis = 0; axis < outer; ++axis) runs *= length(cells_[axis]);
    budget_ = runs * run;
    for (Offset i = 0; i < runs; ++i) {
      const float* const first = static_cast<const float*>(job_.input) + offset_of(i * run);
      for (Offset at = next_nan(first, 0, run); at < run; at = next_nan(first, at + 1, run)) {
        if (!mark(i * run + at)) return false;
      }
    }
    return true;
  }

  /// The place of the first NaN from `at` on, or `end`.
  static Offset next_nan(const float* values, Offset at, Offset end) {
    const auto any_nan = [&](Offset a, Offset b) NNPOOL_ALWAYS_INLINE {
      return simd::unordered(simd::load<F>(values + a), simd::load<F>(values + b));
    };
    while (end - at >= 4 * lanes && !simd::any(any_nan(at, at + lanes) | any_nan(at + 2 * lanes, at + 3 * lanes))) {
      at += 4 * lanes;
    }
    while (end - at >= lanes && !simd::any(any_nan(at, at))) at += lanes;
    while (at < end && !builtin::is_nan(values[at])) ++at;
    return at;
  }

  /// The coordinates of the cell that has that number, counting the box's cells in row-major order.
  void locate(Offset number, Offset* coordinates) const {
    for (int axis = rank - 1; axis >= 0; --axis) {
      const Offset size = length(cells_[axis]);
      coordinates[axis] = cells_[axis].begin + number % size;
      number /= size;
    }
  }

  Offset offset_of(Offset number) const {
    Array<Offset, rank> coordinates;
    locate(number, coordinates);
    Offset offset = 0;
    for (int axis = 0; axis < rank; ++axis) offset += coordinates[axis] * steps_[axis];
    return offset;
  }

  /// Calls visit(output) for those of `outputs` whose window holds the cell, at a cost to the budget.
  template <class Visitor>
  void for_each_holder(const Axis& axis, const Span& outputs, Offset cell, const Visitor& visit) {
    const std::int64_t at = std::int64_t{cell} + axis.pad_begin;
    const std::int64_t first =
        axis.adaptive ? at * axis.output / axis.input : (at - extent_of(axis) + axis.stride) / axis.stride;
    const std::int64_t last = axis.adaptive ? ((at + 1) * axis.output - 1) / axis.input : at / axis.stride;
    const std::int64_t end = smaller<std::int64_t>(last + 1, outputs.end);
    for (std::int64_t output = larger<std::int64_t>(first, outputs.begin); output < end && --budget_ >= 0; ++output) {
      if (axis.dilation == 1 || (at - output * axis.stride) % axis.dilation == 0) visit(static_cast<Offset>(output));
    }
  }

  bool mark(Offset number) {
    Array<Offset, rank> at;
    locate(number, at);
    budget_ -= marks_per_nan;
    const Box& box = job_.box;
    for_each_holder(p_.z, box.z, at[1], [&](Offset z) {
      for_each_holder(p_.y, box.y, at[2], [&](Offset y) {
        for_each_holder(p_.x, box.x, at[3], [&](Offset x) {
          static_cast<float*>(job_.output)[output_offset(p_, at[0], z, y, x) + at[4]] = quiet_nan();
        });
      });
    });
    return budget_ >= 0;
  }

  const Problem& p_;
  const Job& job_;
  Array<Span, rank> cells_;
  Array<Offset, rank> steps_;
  /// The stores that may still be made.
  Offset budget_ = 0;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
