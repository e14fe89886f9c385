// Reduces lines along the width where a vector holds several pixels. Adding up loads from shifted places gives the
// result of a window that starts at every pixel, and the stride then picks those that it wants.
//
// The lines lie end to end with their padding between them, so they are reduced as one long line. A wide window takes
// several rounds. Each lays the equal parts of the window over each other, which leaves a window as long as one part.
#pragma once

#include "nnpool/detail/kernels/any_layout/passes.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Whether the scratch part takes the rounds of a sum, a few lines at a time. A wider window leaves it room only for
/// the seed, and the rounds then overwrite all the lines at once.
NNPOOL_INLINE bool scratch_takes_rounds(const Problem& p, Offset lanes) {
  return extent_of(p.x) * p.channels <= most_scratch_reach_vectors * lanes;
}

template <class Number>
NNPOOL_INLINE Number lines_per_scratch(const Problem& p, Offset lanes, Number lines, Number pitch_bytes) {
  return scratch_takes_rounds(p, lanes) ? bounded<Number>(scratch_bytes / pitch_bytes, 1, lines) : lines;
}

/// How many taps a round of a sum takes. It leaves none over if it can, or else only one.
inline Offset radix_for(Offset taps) {
  constexpr Offset best_first[] = {4, 5, 3, 6, 7};
  for (Offset left_over = 0; left_over <= 1; ++left_over) {
    NNPOOL_UNROLL
    for (const Offset radix : best_first) {
      if (taps % radix == left_over) return radix;
    }
  }
  return 2;
}

/// Whether the rounds of a sum leave taps over. They cannot then work in place, and need a scratch part of the tile.
inline bool needs_scratch(const Problem& p, const GeneralLoops& loops) {
  Offset taps = loops.idempotent ? 1 : p.x.kernel;
  while (taps > most_shifted_taps && taps % radix_for(taps) == 0) taps /= radix_for(taps);
  return taps > most_shifted_taps;
}

/// How many taps a round of a max takes. The last round is then as short as it can be.
inline Offset overlapping_parts_for(Offset taps) {
  if (taps <= 15) return taps % 4 == 0 ? 4 : 3;
  return taps % 5 == 0 && taps / 5 <= most_shifted_taps ? 5 : 4;
}

/// Runs all the rounds but the last, where no tap is left over, for results up to `bytes`. Each round overwrites
/// `lines`, and `shifts` is left with what is still to do. The parts of a max may overlap.
inline void shorten_shifts(const GeneralLoops& loops, Shifts& shifts, Offset bytes, char* lines) {
  while (shifts.taps > most_shifted_taps) {
    const Offset parts = loops.idempotent ? overlapping_parts_for(shifts.taps) : radix_for(shifts.taps);
    const Offset apart = shifts.taps / parts;
    shifts.taps -= (parts - 1) * apart;
    loops.tile.shift({shifts.from, parts, apart * shifts.step, nullptr}, bytes + (shifts.taps - 1) * shifts.step,
                     lines);
    shifts.from = lines;
  }
}

/// Runs all the rounds of a sum, for results up to `bytes`. The rounds overwrite `rounds`, and the taps that they leave
/// over are gathered at `seed`. One of the two is `results`, and the other is the scratch part.
inline void add_in_rounds(const TileLoops& loops, Shifts shifts, Offset bytes, char* rounds, char* seed,
                          char* results) {
  while (shifts.taps > most_shifted_taps) {
    const Offset radix = radix_for(shifts.taps);
    const bool leaves_tap = shifts.taps % radix != 0;
    shifts.taps /= radix;
    const Offset apart = shifts.taps * shifts.step;
    if (leaves_tap && shifts.from != rounds && rounds != results) {
      // The cells are not overwritten until the last round, so this tap can wait where it is.
      shifts.seed = shifts.from + radix * apart;
    } else if (leaves_tap) {
      loops.shift({shifts.from + radix * apart, 1, shifts.step, shifts.seed}, bytes, seed);
      shifts.seed = seed;
    }
    loops.shift({shifts.from, radix, apart, nullptr}, bytes + apart - shifts.step, rounds);
    shifts.from = rounds;
  }
  loops.shift(shifts, bytes, results);
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
