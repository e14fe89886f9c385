// How short_rows.hpp cuts a plane into vectors, and whether that fits its tables. All of it follows from the problem
// alone, in a time that does not grow with the plane.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

/// What the cut depends on, of a reducer and an instruction set.
struct ShortRowTraits {
  Offset lanes, element_bytes, output_bytes;
  /// The planes that the loop takes at once, and the scales that its table holds. A max has none.
  Offset streams, scales;
  /// These are the reducer's traits.
  bool idempotent, uses_positions;
};

/// The part of a row that one vector holds, from element `first` on, and the outputs whose windows lie within it.
struct RowPiece {
  Offset first;
  Span outputs;
};

inline namespace NNPOOL_KERNELS {

/// A max over more than three taps first makes, in every lane, that of half as many. Two of those cover any window.
NNPOOL_INLINE Offset spanned_taps(const Axis& x, bool idempotent) {
  return idempotent && x.kernel > 3 ? (x.kernel + 1) / 2 : 1;
}

/// The rounds that double each lane's span up to `spanned`, and the shuffles that then bring a window's parts together.
NNPOOL_INLINE Offset doubling_rounds(Offset spanned) {
  return spanned == 1 ? 0 : builtin::highest_bit(static_cast<std::uint32_t>(spanned - 1)) + 1;
}
NNPOOL_INLINE Offset picked_parts(const Axis& x, Offset spanned) {
  return spanned > 1 ? 2 : smaller(x.kernel, x.input);
}

NNPOOL_INLINE bool has_short_rows(const Problem& p, Offset lanes) {
  return p.channels < lanes && p.x.input <= most_row_pieces * lanes && p.dense_output && !has_one_output(p);
}

/// The elements of a row, a slice and a plane of the input. The loop reads only dense planes, so a view is copied.
NNPOOL_INLINE Offset dense_row(const Problem& p) { return p.x.input * p.channels; }
NNPOOL_INLINE Offset dense_slice(const Problem& p) { return p.y.input * dense_row(p); }
NNPOOL_INLINE Offset dense_plane(const Problem& p) { return p.z.input * dense_slice(p); }

struct ShortRowShape {
  Array<RowPiece, most_row_pieces> pieces;
  Offset piece_count = 0;
  /// A pack is the output rows that one vector makes. These are its rows, and the packs of an output slice.
  Offset pack_rows = 1, packs;
  /// Whether short_rows.hpp takes the problem. If not, the other members mean nothing.
  bool fits;

  /// The problem must be one that has_short_rows.
  NNPOOL_OUTLINE ShortRowShape(const Problem& p, const ShortRowTraits& traits)
      : packs(p.y.output), fits(has_short_windows(p, traits) && cut_row(p, traits.lanes)) {
    if (!fits) return;
    fill_lanes(p, traits);
    fits = fits_tables(p, traits) && (reads_in_place(p, traits) || staged_planes(p, traits) > 0);
  }

  Offset steps(const Problem& p) const { return p.z.output * packs * piece_count; }

  /// The elements that the loads of a plane may reach before it, and after it.
  static Offset margin(const Problem& p, const ShortRowTraits& traits) {
    return smaller(dense_row(p), traits.lanes) * static_cast<Offset>(extent_of(p.y)) + traits.lanes;
  }
  /// Whether no plane needs a copy, since all are dense and no vector reaches outside its own row.
  static bool reads_in_place(const Problem& p, const ShortRowTraits& traits) {
    return p.dense_input && dense_row(p) >= traits.lanes;
  }
  /// The planes that the tile takes at a time between its two margins. They fill the streams evenly if they can.
  static Offset staged_planes(const Problem& p, const ShortRowTraits& traits) {
    const Offset planes = (short_rows_tile_bytes / traits.element_bytes - 2 * margin(p, traits)) / dense_plane(p);
    return planes < traits.streams ? planes : planes & -traits.streams;
  }

 private:
  /// Whether each window's taps are within reach of the offsets that steps and shuffles hold.
  static bool has_near_taps(const Axis& axis) { return axis.dilation == 1 || extent_of(axis) <= axis.input; }

  static bool has_short_windows(const Problem& p, const ShortRowTraits& traits) {
    const Axis& x = p.x;
    if (!has_near_taps(p.z) || !has_near_taps(p.y) || !has_near_taps(x) || extent_of(x) > traits.lanes) return false;
    if (p.z.output > most_short_slices || p.y.output > most_short_steps) return false;
    if (std::int64_t{p.z.input} * p.y.input > unlimited / 2 / dense_row(p)) return false;
    if (p.z.kernel * p.y.kernel > most_short_column_taps || (overlaps(p.y) && p.y.kernel > most_short_sliding_taps))
      return false;
    // A lane's span must not reach past a window that the padding has shortened.
    const Offset spanned = spanned_taps(x, traits.idempotent);
    return (x.kernel - spanned) * x.dilation >= x.pad_begin &&
           doubling_rounds(spanned) + picked_parts(x, spanned) <= most_row_shuffles;
  }

  /// The outputs whose windows end within the first `cells` of the axis.
  static Offset outputs_within(const Axis& x, Offset cells) {
    if (cells >= x.input) return x.output;
    if (x.adaptive) return static_cast<Offset>(std::int64_t{cells} * x.output / x.input);
    const Offset room = cells + x.pad_begin - static_cast<Offset>(extent_of(x));
    return room < 0 ? 0 : smaller(room / x.stride + 1, x.output);
  }

  /// Each piece starts at its first window, or else ends with the row.
  bool cut_row(const Problem& p, Offset lanes) {
    const Offset last = larger<Offset>(dense_row(p) - lanes, 0);
    for (Offset output = 0; output < p.x.output; output = pieces[piece_count++].outputs.end) {
      const Offset first = smaller(cells_under(p.x, {output, output + 1}).begin * p.channels, last);
      const Offset end = smaller(outputs_within(p.x, (first + lanes) / p.channels), output + lanes / p.channels);
      if (end <= output || piece_count == most_row_pieces) return false;
      pieces[piece_count] = {first, {output, end}};
    }
    return true;
  }

  /// Each output row of a pack is made in the lanes of the row that its window starts on, so no two may start alike.
  void fill_lanes(const Problem& p, const ShortRowTraits& traits) {
    const Axis& y = p.y;
    const Offset rows = traits.lanes / (larger(p.x.input, p.x.output) * p.channels);
    if (rows < 2 || (y.adaptive && y.output > y.input)) return;
    // Rows whose windows differ take masks, and one count for both axes.
    const bool divides_by_axis = p.arithmetic.requantization.multiplier == Multiplier::per_axis;
    if (!is_all_interior(y) && (traits.uses_positions || divides_by_axis)) return;
    const Offset most_rows = (y.adaptive ? (rows - 1) * y.output / y.input : (rows - 1) / y.stride) + 1;
    packs = (y.output - 1) / most_rows + 1;
    pack_rows = (y.output - 1) / packs + 1;
    if (fits_tables(p, traits)) return;
    pack_rows = 1;
    packs = y.output;
  }

  /// The most kinds of window that an axis has.
  static Offset kinds_of(const Axis& axis) {
    return axis.adaptive ? 2 : smaller(axis.output, axis.output - (axis.interior_end - axis.interior_begin) + 1);
  }

  bool fits_tables(const Problem& p, const ShortRowTraits& traits) const {
    const Axis& y = p.y;
    Offset pack_kinds = kinds_of(y);
    if (pack_rows > 1) {
      const Offset interior_packs =
          larger<Offset>(y.interior_end / pack_rows - (y.interior_begin + pack_rows - 1) / pack_rows, 0);
      const Offset border_packs = is_all_interior(y) ? 0 : packs - interior_packs;
      if (border_packs * y.kernel > most_row_masks || (y.adaptive && packs > most_row_pieces)) return false;
      pack_kinds = smaller(border_packs + 1, packs);
    }
    const Offset scales = kinds_of(p.z) * pack_kinds * piece_count;
    return steps(p) <= most_short_steps && (traits.scales == 0 || scales <= traits.scales);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
