// How many float32 additions a cell may go through, so that a sum or average of any size errs by less than the promised
// 4e-6 of the sum of its cells' magnitudes.
//
// Each rounding adds at most 2^-24 of that sum to the error of the cells that pass through it. So what counts is the
// depth of the tree of additions, in levels, and not the number of cells. When a kernel runs out of levels it adds its
// accumulator to a total in double, whose error is negligible, and starts again.
#pragma once

#include "nnpool/detail/base/numbers.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

namespace float_budget {

inline constexpr Offset roundings = 67;
static_assert(roundings * 0x1p-24 < 4e-6);

/// A cell's square, a total's return to float32, the divisor's conversion, its reciprocal, and the product.
inline constexpr Offset finish_roundings = 5;
/// Folding up to 32 lanes into one is a tree of this many levels.
inline constexpr Offset fold_levels = 5;

/// The levels that an accumulator may have, and those that it may have if no fold follows.
inline constexpr Offset levels = 48;
inline constexpr Offset unfolded_levels = 60;
static_assert(levels + fold_levels + finish_roundings <= roundings && unfolded_levels + finish_roundings <= roundings);

/// Loops chain four loads, which takes this many levels, before they add the four to the accumulator.
inline constexpr Offset group_levels = 3;

/// The levels that a row of loads then adds to the accumulator: one for each four, and one for each that is left.
NNPOOL_INLINE constexpr Offset row_levels(Offset loads) { return loads / 4 + loads % 4; }

/// The stream family gives this many levels to the rows of one chunk, and the rest to adding chunks to its tile.
inline constexpr Offset chunk_levels = 40;
/// No row of up to this many taps adds more than `chunk_levels`.
inline constexpr Offset chunk_taps = 4 * (chunk_levels - 3) + 3;
static_assert(row_levels(chunk_taps) == chunk_levels && group_levels + chunk_levels <= levels);
/// The chunks that a tile may take, and the swept groups of four that it may take in their place.
inline constexpr Offset tile_chunks = unfolded_levels - group_levels - chunk_levels;
inline constexpr Offset tile_groups = unfolded_levels - group_levels;

/// The levels of an accumulator that takes `rows` runs of `groups` groups of four and up to three more loads each.
NNPOOL_INLINE constexpr Offset run_levels(Offset rows, Offset groups) { return group_levels + groups + 3 + rows; }
/// A longer run is cut into pieces of this many loads.
inline constexpr Offset piece_loads = 128;
static_assert(run_levels(1, piece_loads / 4) <= levels);

/// A pass of the general kernel adds this many loads before it moves them to a total. It then takes a level each to
/// round the total, to add it back, to add a seed, and to join the two halves of a band. Rounds of shifts take no more
/// levels than that, and there are two passes.
inline constexpr Offset chain_levels = 27;
inline constexpr Offset pass_levels = chain_levels + 4;
static_assert(2 * pass_levels + finish_roundings <= roundings);
/// The same where one pass is all that a window takes.
inline constexpr Offset lone_chain_levels = roundings - finish_roundings - 4;
/// A volume that is pooled in two stages has three passes and two finishes. Its window's sides may add up to this.
inline constexpr Offset two_stage_taps = roundings - 2 * finish_roundings - 3 * 4;
/// If they add up to more, each pass has chains of this length. Rounds of shifts take no more levels than those do on
/// windows of up to `short_shifted_taps`.
inline constexpr Offset short_chain_levels = two_stage_taps / 3;
inline constexpr Offset short_shifted_taps = 128;
/// Where a band takes cells that are sums themselves, those sums and the band share the levels of one chain.
inline constexpr Offset edge_levels = 16;
inline constexpr Offset staged_band_levels = chain_levels - edge_levels;

}  // namespace float_budget

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
