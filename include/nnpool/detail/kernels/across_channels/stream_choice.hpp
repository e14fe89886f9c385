// Weighs stream.hpp against the general kernel. A core never asks, and so does not link this.
#pragma once

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_DRIVERS {

/// `has_eights` is the reducer's trait.
NNPOOL_DRIVER bool stream_pays(const Problem& p, Offset lanes, bool has_eights);

#ifdef NNPOOL_DEFINE_DRIVERS
// NOLINTNEXTLINE(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
NNPOOL_DRIVER bool stream_pays(const Problem& p, Offset lanes, bool has_eights) {
  const std::int64_t vectors = p.channels / lanes;
  // Each pass over a pixel of one vector waits for the last, where the general kernel has several planes in flight.
  if (p.channels == lanes && p.planes > most_streamed_narrow_planes) return false;
  if (has_one_output(p)) return p.planes < 4 || p.taps * vectors >= least_streamed_plane_vectors;
  if (overlaps(p.z) || overlaps(p.y) || overlaps(p.x)) return false;
  // It sums eight cells of bytes at once, and the general kernel needs wider lanes for a large window of them.
  const Offset least_byte_taps = p.x.adaptive ? most_bytes_in_word : least_streamed_byte_taps;
  if (has_eights && p.x.kernel >= 8 && p.taps >= least_byte_taps) return true;
  return p.x.kernel >= least_streamed_row_pixels || p.x.kernel * vectors >= least_streamed_row_vectors;
}
#endif

}  // namespace NNPOOL_DRIVERS
}  // namespace nnpool::detail
