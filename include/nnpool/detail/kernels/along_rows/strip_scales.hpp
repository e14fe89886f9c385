// The divisors of a strip, which differ from lane to lane where it touches a side of the plane.
#pragma once

#include "nnpool/detail/kernels/along_rows/strip_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Sets the Scale for each Place down the one of `strips` that has that number.
template <class R>
NNPOOL_OUTLINE void strip_scales(const Problem& p, const Strips& strips, Offset number, Offset slices,
                                 typename R::Scale* scales) {
  const R reducer(p.arithmetic);
  if (is_all_interior(p.x) && is_all_interior(p.y)) {
    const Footprint whole =
        footprint_of({slices > 1 ? interior_taps(p.z) : one_tap, interior_taps(p.y), interior_taps(p.x)});
    scales[first_place] = scales[middle_place] = scales[last_place] = reducer.scale(whole);
    return;
  }
  StripCounts counts;
  count_strip_taps(p, strips, strips.x + number * R::lanes, R::lanes, slices, counts);
  NNPOOL_KEEP_ROLLED
  for (int place = 0; place < places; ++place) {
    const Footprint& footprint = counts.footprints[place];
    scales[place] = counts.by_lane ? reducer.scale(footprint, counts.cells, counts.counted) : reducer.scale(footprint);
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
