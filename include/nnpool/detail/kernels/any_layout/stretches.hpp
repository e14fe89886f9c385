// Lists the windows of an axis for the passes of the general kernel.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/passes.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Whether the finish treats all those outputs of the axis alike.
inline bool has_one_count(const Problem& p, const GeneralLoops& loops, const Axis& axis, const Span& outputs) {
  if (loops.counts == Counts::nothing) return true;
  if (outputs.begin >= axis.interior_begin && outputs.end <= axis.interior_end) return true;
  // No uneven bin is as small as input / output, so if the largest has one cell more, they all do.
  if (axis.adaptive && (axis.kernel - std::int64_t{1}) * axis.output < axis.input) return true;
  // Beside the divisor, an integer finish needs the cells only for their zero points, or to divide axis by axis.
  const Requantization& r = p.arithmetic.requantization;
  const bool needs_cells = r.stored_zero != 0 || r.input_zero != 0 || r.multiplier == Multiplier::per_axis;
  if (loops.counts == Counts::divisor_and_cells && needs_cells) return false;
  return p.arithmetic.given_divisor != 0 ||
         (axis.counts_padding && !axis.adaptive &&
          window_start(axis, outputs.end - 1) + extent_of(axis) - axis.input <= axis.pad_end);
}

/// The stretches of some outputs of one axis. Most tiles have the outputs of the one before, and so reuse its list.
class StretchList {
 public:
  /// Lists as many of `outputs` from `from` on as there is room for, and moves `from` past them.
  NNPOOL_INLINE Stretches next(const Axis& axis, const Span& outputs, Offset& from) {
    if (outputs.begin != outputs_.begin || outputs.end != outputs_.end || from != listed_.begin) {
      list(axis, outputs, from);
    }
    from = listed_.end;
    return {stretches_, stretches_ + count_};
  }

 private:
  NNPOOL_OUTLINE void list(const Axis& axis, const Span& outputs, Offset from) {
    outputs_ = outputs;
    Stretch* stretch = stretches_;
    Offset output = from;
    const auto add = [&](const Taps& taps, Offset windows) NNPOOL_ALWAYS_INLINE {
      *stretch++ = {taps.first, output - outputs.begin, windows, taps.cells, taps.counted};
      output += windows;
    };
    const auto has_more = [&]() NNPOOL_ALWAYS_INLINE {
      return stretch != stretches_ + most_stretches && output < outputs.end;
    };
    if (axis.adaptive) {
      for (BinWalk bins(axis, from); has_more();) add(bins.next(), 1);
    }
    while (has_more()) {
      add(axis.dilation == 1 ? undilated_taps(axis, output) : taps_at(axis, output),
          end_of_alike(axis, output, outputs.end) - output);
    }
    count_ = stretch - stretches_;
    listed_ = {from, output};
  }

  Array<Stretch, most_stretches> stretches_;
  Offset count_ = 0;
  Span outputs_ = {}, listed_ = {};
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
