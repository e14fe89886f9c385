// Reduces lines along the width where a vector holds several pixels. Adding up loads from shifted places gives the
// result of a window that starts at every pixel, and the stride then picks those that it wants.
//
// The lines lie end to end with their padding between them, so they are reduced as one long line. A wide window takes
// several rounds. Each lays the equal parts of the window over each other, which leaves a window as long as one part.
// shifted_lines.hpp takes a tile through the rounds.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/passes.hpp"

namespace nnpool::detail {

/// Where the stride is even, the first rounds each merge neighbouring cells, which halves the lines. This is the window
/// that is left after some of them.
struct Halved {
  Offset kernel, stride;
  /// How many times shorter the lines have become.
  Offset factor;
};

inline namespace NNPOOL_KERNELS {

/// Whether the scratch part takes the rounds of a sum, a few lines at a time. A wider window leaves it room only for
/// the seed, and the rounds then overwrite all the lines at once.
NNPOOL_INLINE bool scratch_takes_rounds(const Problem& p, Offset lanes) {
  return extent_of(p.x) * p.channels <= most_scratch_reach_vectors * lanes;
}

/// A round lays `parts` parts of a window over each other. What is left is a window of `taps` taps, and `left_over`
/// more after the last part. Only the parts of a max may overlap, which leaves none over.
struct Round {
  Offset parts, apart, taps, left_over;
};

NNPOOL_INLINE constexpr Round round_of(Offset taps, Offset parts, bool may_overlap) {
  const Offset apart = taps / parts;
  const Offset rest = taps - parts * apart;
  return {parts, apart, may_overlap ? apart + rest : apart, may_overlap ? 0 : rest};
}

/// For each number of taps, the parts of the first round that lead to the least work in all. No round leaves more
/// than one tap over.
struct BestParts {
  static constexpr Offset size = 256;
  std::uint8_t of[size] = {};

  constexpr explicit BestParts(bool may_overlap) {
    Offset work[size] = {};
    for (Offset taps = 1; taps < size; ++taps) {
      work[taps] = taps + shift_round_loads;
      for (Offset parts = 2; parts <= most_shifted_taps && taps > most_shifted_taps; ++parts) {
        const Round round = round_of(taps, parts, may_overlap);
        const Offset gathering = round.left_over * (2 + shift_round_loads);
        const Offset total = parts + shift_round_loads + gathering + work[round.taps];
        if (round.left_over > 1 || (parts > 2 && total >= work[taps])) continue;
        work[taps] = total;
        of[taps] = static_cast<std::uint8_t>(parts);
      }
    }
  }
};

/// The first round of a window of more than `most_shifted_taps`.
inline Round next_round(Offset taps, bool may_overlap) {
  static constexpr BestParts best[] = {BestParts(false), BestParts(true)};
  const Offset parts = taps < BestParts::size         ? best[may_overlap ? 1 : 0].of[taps]
                       : may_overlap || taps % 4 <= 1 ? 4
                                                      : 2;
  return round_of(taps, parts, may_overlap);
}

/// Whether the rounds of a sum leave taps over. They cannot then work in place, and need a scratch part of the tile.
inline bool needs_scratch(const Problem& p, const GeneralLoops& loops) {
  for (Round round = {0, 0, p.x.kernel, 0}; !loops.idempotent && round.taps > most_shifted_taps;) {
    round = next_round(round.taps, false);
    if (round.left_over > 0) return true;
  }
  return false;
}

/// The most additions that a cell goes through in the rounds of a sum.
inline Offset levels_of_rounds(Offset taps) {
  Offset levels = 0;
  while (taps > most_shifted_taps) {
    const Round round = next_round(taps, false);
    levels += round.parts - 1;
    taps = round.taps;
  }
  return levels + taps;
}

/// The taps of the next round of halving. Three overlap the next pair, so only a max takes them from a longer window.
NNPOOL_INLINE Offset halving_taps(const Halved& x) { return x.kernel == 1 ? 1 : 2 + x.kernel % 2; }
NNPOOL_INLINE Halved halved_again(const Halved& x) {
  return {larger<Offset>(x.kernel / 2, 1), x.stride / 2, 2 * x.factor};
}

/// Whether two loads at stride 2 make a whole vector of results.
NNPOOL_INLINE bool can_take_pairs(const Problem& p, const GeneralLoops& loops) {
  return p.channels == 1 && p.x.dilation == 1 && loops.tile.width == widest_group;
}

/// Halves the window as far as it goes, but leaves a last round of stride 2 to the loop that packs the results.
inline Halved halved_window(const Problem& p, const GeneralLoops& loops) {
  Halved x = {p.x.kernel, p.x.stride, 1};
  if (x.stride % 2 != 0 || !can_take_pairs(p, loops) || needs_scratch(p, loops)) return x;
  while (x.stride % 2 == 0 && x.factor < most_halved_stride &&
         (x.kernel > most_picked_taps ? loops.idempotent || x.kernel % 2 == 0 : x.stride > 2)) {
    x = halved_again(x);
  }
  return x;
}

/// Runs all the rounds but the last, where no tap is left over, for results up to `bytes`. Each round overwrites
/// `lines`, and `shifts` is left with what is still to do.
inline void shorten_shifts(const GeneralLoops& loops, Shifts& shifts, Offset bytes, char* lines) {
  while (shifts.taps > most_shifted_taps) {
    const Round round = next_round(shifts.taps, loops.idempotent);
    shifts.taps = round.taps;
    loops.tile.shift({shifts.from, round.parts, round.apart * shifts.step, nullptr},
                     bytes + (shifts.taps - 1) * shifts.step, lines);
    shifts.from = lines;
  }
}

/// Runs all the rounds of a sum, for results up to `bytes`. The rounds overwrite `rounds`, and the taps that they leave
/// over are gathered at `seed`. One of the two is `results`, and the other is the scratch part.
inline void add_in_rounds(const TileLoops& loops, Shifts shifts, Offset bytes, char* rounds, char* seed,
                          char* results) {
  while (shifts.taps > most_shifted_taps) {
    const Round round = next_round(shifts.taps, false);
    shifts.taps = round.taps;
    const Offset apart = round.apart * shifts.step;
    const char* const left_over = shifts.from + round.parts * apart;
    if (round.left_over > 0 && shifts.from != rounds && rounds != results) {
      // The cells are not overwritten until the last round, so this tap can wait where it is.
      shifts.seed = left_over;
    } else if (round.left_over > 0) {
      loops.shift({left_over, 1, shifts.step, shifts.seed}, bytes, seed);
      shifts.seed = seed;
    }
    loops.shift({shifts.from, round.parts, apart, nullptr}, bytes + apart - shifts.step, rounds);
    shifts.from = rounds;
  }
  loops.shift(shifts, bytes, results);
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
