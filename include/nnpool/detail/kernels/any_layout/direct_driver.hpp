// Cuts a box into stretches of alike windows, for direct.hpp.
#pragma once

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

/// Neighbouring pixels of one row whose windows are alike.
struct AlikePixels {
  Cells cells;
  /// The offsets of the first window's first cell and of its output, in channel 0.
  Offset input, output;
  Offset count;
};

inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool for_each_alike_pixels(const Problem& p, const Job& job, Visit<AlikePixels> visit);

#ifdef NNPOOL_DEFINE_DRIVERS
// NOLINTNEXTLINE(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
NNPOOL_DRIVER bool for_each_alike_pixels(const Problem& p, const Job& job, Visit<AlikePixels> visit) {
  bool nan = false;
  for_each_stretch(p, job.box, [&](const Cells& cells, Offset input, Offset output, Offset count) {
    nan = visit(p, job, {cells, input, output, count}) || nan;
  });
  return nan;
}
#endif

}  // namespace NNPOOL_DRIVERS
}  // namespace nnpool::detail
