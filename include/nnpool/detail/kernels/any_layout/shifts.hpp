// Reduces lines along the width where a vector holds several pixels. Adding up loads from shifted places gives the
// result of a window that starts at every pixel, and the stride then picks those that it wants.
//
// The lines lie end to end with their padding between them, so they are reduced as one long line. A wide window takes
// several rounds. Each lays the equal parts of the window over each other, which leaves a window as long as one part.
#pragma once

#include "nnpool/detail/kernels/any_layout/passes.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Whether the spare part has room for the lines, so that rounds can move there and leave a seed where it is.
NNPOOL_INLINE bool spare_holds_lines(const Problem& p, Offset lanes) {
  return extent_of(p.x) * p.channels <= most_spare_reach_vectors * lanes;
}

/// How many taps a round of a sum takes. It leaves none over if it can, or else only one.
inline Offset radix_for(Offset taps) {
  constexpr Offset best_first[] = {4, 5, 3, 6, 7};
  for (Offset left_over = 0; left_over <= 1; ++left_over) {
    for (const Offset radix : best_first) {
      if (taps % radix == left_over) return radix;
    }
  }
  return best_first[0];
}

/// How many taps a round of a max takes. The last round is then as short as it can be.
inline Offset overlapping_parts_for(Offset taps) {
  if (taps <= 15) return taps % 4 == 0 ? 4 : 3;
  return taps % 5 == 0 && taps / 5 <= most_shifted_taps ? 5 : 4;
}

/// Runs all the rounds but the last, for results up to `bytes`, and leaves in `shifts` what is still to do. The rounds
/// overwrite `lines` or `spare`, and the other holds the taps that they leave over, as a seed.
inline void shorten_shifts(const Problem& p, const GeneralLoops& loops, Shifts& shifts, Offset bytes, char* lines,
                           char* spare) {
  const auto shift = loops.tile.shift;
  while (shifts.taps > most_shifted_taps && loops.idempotent) {
    // Where a cell may be taken twice, the parts may overlap, and so leave no tap over.
    const Offset parts = overlapping_parts_for(shifts.taps);
    const Offset apart = shifts.taps / parts;
    shifts.taps -= (parts - 1) * apart;
    shift({shifts.from, parts, apart * shifts.step, nullptr}, bytes + (shifts.taps - 1) * shifts.step, lines);
    shifts.from = lines;
  }
  char* rounds = lines;
  char* seed = spare;
  while (shifts.taps > most_shifted_taps) {
    const Offset radix = radix_for(shifts.taps);
    const Offset left_over = shifts.taps % radix;
    shifts.taps /= radix;
    const Offset apart = shifts.taps * shifts.step;
    if (left_over == 1 && shifts.seed == nullptr && spare_holds_lines(p, loops.lanes)) {
      shifts.seed = shifts.from + radix * apart;
      rounds = spare;
      seed = lines;
    } else if (left_over > 0) {
      shift({shifts.from + radix * apart, left_over, shifts.step, shifts.seed}, bytes, seed);
      shifts.seed = seed;
    }
    shift({shifts.from, radix, apart, nullptr}, bytes + apart - shifts.step, rounds);
    shifts.from = rounds;
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
