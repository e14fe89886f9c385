// Lists the steps that short_rows.hpp takes in each plane, and has its loop fill in the tables that they refer to.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/along_rows/short_rows_shape.hpp"

namespace nnpool::detail {

/// One vector of outputs. Its offsets are in elements, from the start of the plane.
struct ShortStep {
  static constexpr std::uint8_t unmasked = UINT8_MAX;

  /// The first load, which lies before the plane if masks drop its first rows, and the store.
  std::int32_t input, output;
  /// There is a load for each row of each slice.
  std::uint8_t rows, slices;
  /// Places in the loop's tables: of the shuffles, of the first row's mask, and of the scale.
  std::uint8_t picks, masks, scale;
};

using LaneBytes = std::uint8_t[widest_vector_bytes];
using LaneCounts = std::int32_t[widest_vector_bytes];

/// Where a step's windows lie along their rows.
struct PickedLanes {
  /// For each output, the lanes of its window's first and last cell.
  LaneBytes first, last;
  /// For each lane, the lane after the end of its row.
  LaneBytes row_end;
};

/// For each lane, the loads of a slice that give it a cell.
struct KeptRows {
  LaneBytes begin, end;
};

/// These set one entry, or `rows` neighbouring ones, of the tables that the first argument points at.
struct ShortRowSetters {
  void (*set_picks)(void* tables, Offset place, const Problem&, const PickedLanes&);
  void (*set_masks)(void* tables, Offset place, Offset rows, const KeptRows&);
  /// The two arrays are null if all lanes have the footprint's counts.
  void (*set_scale)(void* tables, Offset place, const Problem&, const Footprint&, const std::int32_t* cells,
                    const std::int32_t* counted);
};

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

class ShortStepLister {
 public:
  ShortStepLister(const Problem& p, const ShortRowShape& shape, const ShortRowTraits& traits,
                  const ShortRowSetters& setters, void* tables)
      : p_(p), shape_(shape), traits_(traits), setters_(setters), tables_(tables), row_(dense_row(p)) {}

  /// The steps come in the order of their outputs.
  void list(ShortStep* steps) {
    Array<Taps, most_short_slices> depths;
    for (Offset z = 0; z < p_.z.output; ++z) depths[z] = taps_at(p_.z, z);
    for (Offset i = 0; i < shape_.piece_count; ++i) {
      const RowPiece& piece = shape_.pieces[i];
      list_columns(piece);
      for (Offset pack = 0; pack < shape_.packs; ++pack) {
        const Offset y = pack * shape_.pack_rows;
        const bool is_like_last = pack > 0 && is_interior(p_.y, y - shape_.pack_rows) &&
                                  is_interior(p_.y, smaller(y + shape_.pack_rows, p_.y.output) - 1);
        if (is_like_last) {
          first_row_ += shape_.pack_rows * p_.y.stride;
        } else {
          describe_pack(i, pack);
        }
        const Offset input = first_row_ * row_ + piece.first;
        const Offset output = y * p_.y.output_step + piece.outputs.begin * p_.channels;
        for (Offset z = 0; z < p_.z.output; ++z) {
          const Taps& depth = depths[z];
          ShortStep& step = steps[(z * shape_.packs + pack) * shape_.piece_count + i];
          step = step_;
          step.input = narrow<std::int32_t>(depth.first * dense_slice(p_) + input);
          step.output = narrow<std::int32_t>(z * p_.z.output_step + output);
          step.slices = narrow<std::uint8_t>(depth.cells);
          if (traits_.scales > 0) step.scale = scale_for(i, depth);
        }
      }
    }
  }

 private:
  /// An output row of the present pack. Its cells are combined in the lanes from `lane` on, by the loads of `taps`.
  struct PackRow {
    Offset lane;
    Span taps;
    std::int32_t counted;
  };

  /// What a scale depends on. A pack whose rows differ has minus its number for `rows`.
  struct ScaleKey {
    std::int32_t piece, slices, counted_slices, rows, counted_rows;
  };

  template <class Number>
  static Number narrow(Offset value) {
    return static_cast<Number>(value);
  }

  /// Notes the windows of one row of the piece.
  void list_columns(const RowPiece& piece) {
    outputs_ = 0;
    has_alike_columns_ = is_interior(p_.x, piece.outputs.begin) && is_interior(p_.x, piece.outputs.end - 1);
    for (Offset x = piece.outputs.begin; x < piece.outputs.end; ++x) {
      const Taps taps = p_.x.adaptive || p_.x.dilation > 1 ? taps_at(p_.x, x) : undilated_taps(p_.x, x);
      for (Offset c = 0; c < p_.channels; ++c) {
        columns_[outputs_++] = {taps.first * p_.channels + c - piece.first, taps.cells, taps.counted};
      }
    }
  }

  /// Sets all of `step_` that does not depend on the slice, or on where the pack lies.
  NNPOOL_OUTLINE void describe_pack(Offset piece, Offset pack) {
    const Offset first = pack * shape_.pack_rows;
    const Offset count = smaller(shape_.pack_rows, p_.y.output - first);
    Offset origin = 0;
    Span all_taps = {p_.y.kernel, 0};
    bool are_alike = true;
    for (Offset i = 0; i < count; ++i) {
      const Taps taps = taps_at(p_.y, first + i);
      // This is the row of the window's first tap, which may be padding.
      const Offset start = p_.y.adaptive ? taps.first : static_cast<Offset>(window_start(p_.y, first + i));
      if (i == 0) origin = start;
      const Offset skipped = p_.y.dilation == 1 ? taps.first - start : (taps.first - start) / p_.y.dilation;
      const Span own = {skipped, skipped + taps.cells};
      rows_[i] = {(start - origin) * row_, own, taps.counted};
      all_taps = {smaller(all_taps.begin, own.begin), larger(all_taps.end, own.end)};
      are_alike = are_alike && own.begin == rows_[0].taps.begin && own.end == rows_[0].taps.end &&
                  taps.counted == rows_[0].counted;
    }
    row_count_ = count;
    first_row_ = origin + all_taps.begin * p_.y.dilation;
    key_rows_ = narrow<std::int32_t>(are_alike ? length(all_taps) : -pack);
    step_.rows = narrow<std::uint8_t>(length(all_taps));
    step_.masks = are_alike ? ShortStep::unmasked : add_masks(all_taps);
    // The rows of bins are unevenly spaced, so each pack of them has shuffles of its own.
    const bool varies = p_.y.adaptive && shape_.pack_rows > 1;
    step_.picks = narrow<std::uint8_t>(varies ? pack : piece);
    if (pack == 0 || varies) set_picks();
  }

  void set_picks() const {
    PickedLanes lanes = {};
    const Offset tap = p_.x.dilation * p_.channels;
    for (Offset i = 0; i < row_count_; ++i) {
      const Offset lane = rows_[i].lane;
      const Offset end = smaller(lane + row_, traits_.lanes);
      for (Offset j = lane; j < end; ++j) lanes.row_end[j] = narrow<std::uint8_t>(end);
      for (Offset j = 0; j < outputs_; ++j) {
        const Taps& column = columns_[j];
        lanes.first[i * outputs_ + j] = narrow<std::uint8_t>(lane + column.first);
        lanes.last[i * outputs_ + j] = narrow<std::uint8_t>(lane + column.first + (column.cells - 1) * tap);
      }
    }
    setters_.set_picks(tables_, step_.picks, p_, lanes);
  }

  std::uint8_t add_masks(const Span& all_taps) {
    KeptRows kept = {};
    for (Offset i = 0; i < row_count_; ++i) {
      const PackRow& row = rows_[i];
      for (Offset lane = row.lane; lane < row.lane + row_; ++lane) {
        kept.begin[lane] = narrow<std::uint8_t>(row.taps.begin - all_taps.begin);
        kept.end[lane] = narrow<std::uint8_t>(row.taps.end - all_taps.begin);
      }
    }
    const Offset place = mask_count_;
    mask_count_ += length(all_taps);
    NNPOOL_ASSERT(mask_count_ <= most_row_masks);
    setters_.set_masks(tables_, place, length(all_taps), kept);
    return narrow<std::uint8_t>(place);
  }

  /// Finds the scale of the present pack at that depth, and adds it if it is new.
  std::uint8_t scale_for(Offset piece, const Taps& depth) {
    const ScaleKey key = {narrow<std::int32_t>(piece), depth.cells, depth.counted, key_rows_, rows_[0].counted};
    for (Offset i = scale_count_ - 1; i >= 0; --i) {
      const ScaleKey& known = keys_[i];
      if (known.rows == key.rows && known.counted_rows == key.counted_rows && known.piece == key.piece &&
          known.slices == key.slices && known.counted_slices == key.counted_slices) {
        return narrow<std::uint8_t>(i);
      }
    }
    NNPOOL_ASSERT(scale_count_ < traits_.scales);
    keys_[scale_count_] = key;
    set_scale(scale_count_, depth);
    return narrow<std::uint8_t>(scale_count_++);
  }

  NNPOOL_OUTLINE void set_scale(Offset place, const Taps& depth) const {
    const bool has_alike_rows = key_rows_ > 0;
    const Taps height = has_alike_rows ? Taps{0, key_rows_, rows_[0].counted} : one_tap;
    if (has_alike_rows && has_alike_columns_)
      return setters_.set_scale(tables_, place, p_, footprint_of({depth, height, columns_[0]}), nullptr, nullptr);
    // A pack with all its rows may share the scale of a shorter one, so every lane gets counts.
    LaneCounts cells, counted;
    for (Offset lane = 0, i = 0; lane < traits_.lanes; i = smaller(i + 1, row_count_ - 1)) {
      const Taps row =
          has_alike_rows ? one_tap : Taps{0, narrow<std::int32_t>(length(rows_[i].taps)), rows_[i].counted};
      for (Offset j = 0; j < outputs_ && lane < traits_.lanes; ++j, ++lane) {
        cells[lane] = row.cells * columns_[j].cells;
        counted[lane] = row.counted * columns_[j].counted;
      }
    }
    setters_.set_scale(tables_, place, p_, footprint_of({depth, height, one_tap}), cells, counted);
  }

  const Problem& p_;
  const ShortRowShape& shape_;
  const ShortRowTraits& traits_;
  const ShortRowSetters& setters_;
  void* tables_;
  /// The elements of an input row.
  Offset row_;

  /// The present piece. A window's `first` is a lane here.
  Array<Taps, widest_vector_bytes> columns_;
  Offset outputs_ = 0;
  bool has_alike_columns_ = false;

  /// The present pack, the row that its first load starts on, and its ScaleKey::rows.
  Array<PackRow, widest_vector_bytes> rows_;
  Offset row_count_ = 0, first_row_ = 0;
  std::int32_t key_rows_ = 0;
  ShortStep step_ = {};

  Array<ScaleKey, most_row_scales> keys_;
  Offset scale_count_ = 0, mask_count_ = 0;
};

}  // namespace NNPOOL_KERNELS
#endif

}  // namespace nnpool::detail
