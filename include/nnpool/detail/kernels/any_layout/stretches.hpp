// Lists the windows of an axis for the passes of the general kernel.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/passes.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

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
    listed_ = {from, from};
    for (count_ = 0; count_ < most_stretches && listed_.end < outputs.end; ++count_) {
      const Offset output = listed_.end;
      const Taps taps = taps_at(axis, output);
      listed_.end = end_of_alike(axis, output, outputs.end);
      stretches_[count_] = {taps.first, output - outputs.begin, listed_.end - output, taps.cells, taps.counted};
    }
  }

  Array<Stretch, most_stretches> stretches_;
  Offset count_ = 0;
  Span outputs_ = {}, listed_ = {};
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
