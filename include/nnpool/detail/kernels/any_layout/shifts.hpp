// Reduces lines along the width where a vector holds several pixels. Adding up loads from shifted places gives the
// result of a window that starts at every pixel, and the stride then picks those that it wants.
//
// The lines lie end to end with their padding between them, so they are reduced as one long line. A wide window takes
// several rounds: after each, every lane holds three or four times as many taps as before.
#pragma once

#include "nnpool/detail/kernels/any_layout/sweeps.hpp"
#include "nnpool/detail/ops/float_budget.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Each result is that of `taps` loads `step` bytes apart, and of the seed if there is one.
struct Shifts {
  const char* from;
  Offset taps, step;
  const char* seed;
};

/// Makes results in whole groups of vectors up to `bytes`. The work goes in ascending order, so `to` may be the seed,
/// or anywhere at or before `from`.
NNPOOL_OUTLINE inline void reduce_shifted(const Problem& p, const GeneralLoops& loops, const Shifts& shifts,
                                          Offset bytes, char* to) {
  const Offset vector = loops.lanes * loops.tile.bytes;
  const Offset group = loops.tile.width * vector;
  const Offset groups = ((bytes - 1) >> builtin::lowest_bit(static_cast<std::uint32_t>(group))) + 1;
  Sweep sweep;
  sweep.lines = sweep.groups = evenly(groups, {group, 0}, group);
  sweep.lines.count = 1;
  NNPOOL_UNROLL
  for (Offset i = 0; i < widest_group; ++i) {
    sweep.from[i] = {i * vector, 0};
    sweep.to[i] = i * vector;
  }
  Reducing window;
  window.first = {shifts.from, 0};
  window.target = to;
  window.tap = {shifts.step, 0};
  window.taps = shifts.taps;
  window.depth = no_depth;
  window.seed = shifts.seed;
  window.chain = float_budget::chain_levels;
  const ReduceLoops& tile = loops.tile;
  (shifts.seed != nullptr ? tile.deep : tile.shallow[shifts.taps <= most_unrolled_taps ? shifts.taps : 0])(p, window,
                                                                                                           sweep);
}

/// Runs all the rounds but the last, for results up to `bytes`, and leaves in `shifts` what is still to do. Each round
/// overwrites the lines. The taps that it leaves over are kept in `spare`.
inline void shorten_shifts(const Problem& p, const GeneralLoops& loops, Shifts& shifts, Offset bytes, char* lines,
                           char* spare) {
  while (shifts.taps > most_shifted_taps && loops.idempotent) {
    // Where a cell may be taken twice, four taps a quarter of the window apart leave only the last quarter to do.
    const Offset quarter = shifts.taps / 4;
    shifts.taps -= 3 * quarter;
    reduce_shifted(p, loops, {shifts.from, 4, quarter * shifts.step, nullptr}, bytes + (shifts.taps - 1) * shifts.step,
                   lines);
    shifts.from = lines;
  }
  while (shifts.taps > most_shifted_taps) {
    const bool by_threes = shifts.taps % 4 != 0 && shifts.taps % 3 == 0;
    const Offset radix = by_threes ? 3 : 4;
    const Offset left_over = by_threes ? 0 : shifts.taps % 4;
    if (left_over > 0) {
      reduce_shifted(p, loops, {shifts.from, left_over, shifts.step, shifts.seed}, bytes, spare);
      shifts.seed = spare;
      shifts.from += left_over * shifts.step;
    }
    shifts.taps = by_threes ? shifts.taps / 3 : shifts.taps / 4;
    reduce_shifted(p, loops, {shifts.from, radix, shifts.step, nullptr},
                   bytes + (shifts.taps - 1) * radix * shifts.step, lines);
    shifts.from = lines;
    shifts.step *= radix;
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
