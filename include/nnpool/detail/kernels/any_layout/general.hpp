// The general kernel: any window, bin, dilation, stride and view, in either layout.
//
// A reduction over a box of cells can be taken one axis at a time, so the outputs are made a tile at a time:
//
//      input            lines               results
//    a b c d e   (1)  A B C D E   (2)       AC  CE    (3)
//    a b c d e  ---->             ---->              ---->  output
//    a b c d e
//
//   1. Each output row's cells are reduced down the depth and the height, into one line of partial results.
//   2. Each line is reduced along the width.
//   3. The results are finished: divided, rounded, clamped and stored.
//
// Only pass 1 knows how to read the element type, and only pass 3 how to finish it. Where windows overlap, a pass
// shares work between them, so that its cost hardly grows with the window. Nothing is ever subtracted, so an output
// depends on its own window alone. The variants differ in how they fill the lanes, which Fill explains.
//
// passes.hpp describes the passes, and the *_loop.hpp and *_loops.hpp files carry them out. tiling_choice.hpp
// chooses a tile's shape, and general_driver.hpp goes from tile to tile. Windows that outgrow a tile go through the
// same loops in another order, which row_by_row.hpp explains.
#pragma once

#include "nnpool/detail/kernels/any_layout/finish_loop.hpp"
#include "nnpool/detail/kernels/any_layout/general_driver.hpp"
#include "nnpool/detail/kernels/any_layout/tile_loops.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The outputs of transposed planes go back in the units in which their cells came.
template <class R>
inline constexpr bool can_transpose = sizeof(OutputOf<R>) == sizeof(typename R::Element);

template <class R>
constexpr const ReduceLoops& input_loops() {
  using Tile = PartialsOf<R>;
  // An input that needs nothing but loading is read by the loops that read the tile.
  if constexpr (std::is_same_v<typename R::Element, typename Tile::Lane> && !R::converts && !R::loses_nan) {
    return tile_loops<typename R::Accumulation>();
  } else {
    return reduce_loops<typename R::Reading, Tile>;
  }
}

template <class R>
constexpr GeneralLoops make_general_loops() {
  const TransposeLoops* transposes = nullptr;
#ifdef NNPOOL_VECTOR_ISA
  if constexpr (R::lanes > 1) transposes = transposes_for<sizeof(typename R::Element)>();
#endif
  return {input_loops<R>(),
          tile_loops<typename R::Accumulation>(),
          Finisher<R>::finish,
          transposes,
          R::lanes,
          sizeof(OutputOf<R>),
          PartialsOf<R>::tile_bytes,
          R::slow_load || R::ordered ? 16
          : R::uses_positions        ? 4
          : R::converts              ? 2
                                     : 1,
          !R::uses_counts ? Counts::nothing
          : R::inexact    ? Counts::divisor
                          : Counts::divisor_and_cells,
          R::inexact,
          R::idempotent,
          R::ordered,
          R::uses_positions,
          R::lanes > 1 && can_transpose<R>,
          R::stores_partials && !R::converts && !R::uses_counts && R::lanes > 1,
          R::stores_partials && R::lanes > 1 && can_transpose<R>,
          R::mends_outputs};
}

template <class R>
inline constexpr GeneralLoops general_loops = make_general_loops<R>();

template <class R, Fill How>
struct General : Divisible {
  static constexpr const char* variants[4] = {"channels", "rows", "planes", "runs"};
  static constexpr Name name = Name(R::op, "_general_", R::lanes == 1 ? "scalar" : variants[static_cast<int>(How)]);

  static bool suits(const Problem& p) { return suits_general(p, general_loops<R>, How); }
  /// A stream and a list of taps have no twin for a pixel of one vector or less.
  static bool rivals(const Problem& p, std::uint32_t family) {
    if (p.channels > R::lanes) return false;
    if (family == stream_family) return has_one_output(p);
    return family == tap_list_family && How == Fill::channels && (slides(p.x) || p.x.kernel > p.x.stride);
  }
  static bool gains_by_width(const Problem& p) { return general_gains_by_width(p, general_loops<R>, How); }
  static Granules granules(const Problem& p, Notes& notes) noexcept {
    return general_granules(p, general_loops<R>, How, notes);
  }
  static bool run(const Problem& p, const Job& job) noexcept { return run_general(p, job, general_loops<R>, How); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
