// How a layer's tensors sit in the caches that tuning.hpp describes.
#pragma once

#include "nnpool/detail/kernels/common/tuning.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Whether one channel of every pixel falls in the same set of the first-level cache.
NNPOOL_INLINE bool shares_one_set(const Problem& p, Offset element_bytes) {
  return p.x.input_step % (cache_set_span_bytes / element_bytes) == 0;
}

/// Whether a window is too large to cross once for every few channels. That is so if its pixels share a set of the
/// cache, and in a global pool, which a stream takes at its best, if they outgrow the cache.
NNPOOL_INLINE bool needs_reading_in_order(const Problem& p, Offset element_bytes) {
  if (p.taps <= 2 * cache_ways) return false;
  if (shares_one_set(p, element_bytes)) return true;
  return p.taps == p.x.input && p.x.output == 1 && p.channels > most_crossed_window_bytes / element_bytes / p.taps;
}

/// Whether a kernel that jumps about should prefetch. That is a loss while the input and the output fit `cache_bytes`.
NNPOOL_INLINE bool outgrows_caches(const Problem& p, Offset element_bytes, Offset cache_bytes = last_level_bytes) {
  return p.planes * p.input_plane_step > cache_bytes / element_bytes - p.planes * p.output_plane_step;
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
