// Dense channels-first, on rows too short or windows too awkward to fill a vector along a row. A few vectors' worth of
// planes are turned into a channels-last tile, a channels-last kernel pools that, and its outputs are turned back.
#pragma once

#include "nnpool/detail/kernels/across_planes/transposed_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Moves `cells` elements of each of a vector's worth of planes between the tensor and the tile. There are at least
/// 16 bytes of them, and the last 16 overlap those before.
template <class T, bool IntoTile>
void transpose_planes(const void* from, void* to, Offset cells, Offset plane_step, Offset pixel_step) {
  constexpr int side = 16 / sizeof(T);
  for (Offset next = 0; next < cells; next += side) {
    const Offset cell = smaller(next, cells - side);
    const T* source = static_cast<const T*>(from) + (IntoTile ? cell : cell * pixel_step);
    T* target = static_cast<T*>(to) + (IntoTile ? cell * pixel_step : cell);
    Array<simd::U8, side> square;
    NNPOOL_UNROLL
    for (int i = 0; i < side; ++i) {
      if (i > 0) source = as_base(source + (IntoTile ? plane_step : pixel_step));
      square[i] = simd::load_blocks(source, IntoTile ? side * plane_step * Offset{sizeof(T)} : 16);
    }
    simd::transpose_blocks<sizeof(T)>(square);
    NNPOOL_UNROLL
    for (int i = 0; i < side; ++i) {
      if (i > 0) target = as_base(target + (IntoTile ? pixel_step : plane_step));
      simd::store_blocks(target, IntoTile ? 16 : side * plane_step * Offset{sizeof(T)}, square[i]);
    }
  }
}

/// `Inner` shares the stack with the tile, so it may have no more than 8 KiB of its own. The kernels that work along a
/// row are faster on those longer than `Thirds` thirds of a vector, and with stride 1 on any longer than one vector.
template <class Inner, Offset Thirds = 9>
struct Transposed : Divisible {
  static constexpr Name name = Name(Inner::name, "_transposed");
  using T = typename Inner::T;
  static constexpr Offset lanes = simd::vector_bytes / sizeof(T);
  static constexpr TransposedLoops kernel = {transpose_planes<T, true>,
                                             transpose_planes<T, false>,
                                             Inner::run,
                                             Inner::suits,
                                             Inner::granules,
                                             lanes,
                                             sizeof(T)};

  /// A box with fewer planes than lanes would cost as much as a full one. Rows are cut only when planes are few.
  static Granules granules(const Problem& p) noexcept {
    constexpr Offset enough_groups = 16;
    return {lanes, 1, p.planes / lanes >= enough_groups ? uncut : Inner::granules(p).y, uncut, channel_granule_bytes};
  }

  static bool suits(const Problem& p) { return p.x.input <= Thirds * lanes / 3 && suits_transposing(p, kernel); }
  static bool run(const Problem& p, const Job& job) noexcept { return run_transposed(p, job, kernel); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
