// Weighs long_run.hpp against the general kernel. A core never asks, and so does not link this.
#pragma once

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_DRIVERS {

/// A load takes `span` cells, and `lanes` planes share a fold.
NNPOOL_DRIVER bool long_runs_pay(const Problem& p, Offset lanes, Offset span);

#ifdef NNPOOL_DEFINE_DRIVERS
// NOLINTNEXTLINE(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
NNPOOL_DRIVER bool long_runs_pay(const Problem& p, Offset lanes, Offset span) {
  if (overlaps(p.z) || overlaps(p.y)) return false;
  if (!overlaps(p.x)) {
    // A run shorter than a vector is quick only where it may read on, and has its outputs side by side.
    if (p.x.kernel < span && p.planes >= lanes && !(p.dense_input && has_one_output(p))) return false;
    return p.z.kernel * p.y.kernel == 1 || p.x.kernel >= least_general_run_vectors * span;
  }

  // Overlapping windows each read all their cells. The general kernel shares them, and sums a small window of bytes in
  // words.
  const Offset general_lanes = span == 4 * lanes && p.taps <= most_bytes_in_word ? 2 * lanes : lanes;
  const float folds = 1 + real(lanes) / real(smaller(p.planes, lanes));
  const float window = real(p.x.kernel) / real(span) + folds * cost::run_fold;
  return p.taps == p.x.kernel && window < real(p.x.stride) / real(general_lanes) * cost::shifted_vector;
}
#endif

}  // namespace NNPOOL_DRIVERS
}  // namespace nnpool::detail
