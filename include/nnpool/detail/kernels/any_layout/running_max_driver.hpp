// The tiles and the order of passes of a large stride-1 max.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

inline constexpr Offset most_wide_taps = 60;
inline constexpr Offset wide_tile_bytes = 10752;

inline constexpr Offset most_band_outputs = 12;

/// Neighbouring stride-1 windows on one axis, few enough that they share a core of cells. Each window is that core,
/// some of the cells before it and some of those after.
struct Band {
  Offset outputs;
  /// The cells before the core, in it and after it.
  Offset before, core, after;
  /// In elements: the offset of the core's first cell, and the steps between cells and between outputs.
  Offset input, input_step, output_step;
};

/// Evenly spaced vectors.
struct Spacing {
  Offset count, input_step, output_step;
};

/// The vectors at which a Band is reduced: a grid, taken four at a time along `inner`. Lanes from `kept` on become
/// the identity.
struct BandGrid {
  Spacing outer, inner;
  Offset kept;
};

/// `lines` runs of `outputs` elements, each the max of `count` shifted loads. A run narrower than a vector may be
/// stored whole, within the `room` that follows the first.
struct ShiftedLines {
  Offset taps[5], count;
  Offset lines, outputs, pitch, output_pitch, room;
};

/// The passes of a large stride-1 max. A tile holds lanes, which may be wider than the tensor's elements.
struct RunningMaxLoops {
  Offset lanes, element_bytes, lane_bytes;
  /// From the input into a tile, and from a tile into the output.
  bool (*bands_in)(const Band&, const BandGrid&, const void* input, void* tile);
  bool (*bands_out)(const Band&, const BandGrid&, const void* tile, void* output);
  /// to[i] = the max of from[i + j * step] for j < 3, for whole vectors up to `count`.
  void (*spread)(const void* from, void* to, Offset count, Offset step);
  void (*store_lines)(const ShiftedLines&, const void* tile, void* output);
  /// Sets whole vectors up to `count` to the identity, in `lines` places `pitch` apart.
  void (*clear)(void* tile, Offset count, Offset lines, Offset pitch);
};

inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_wide_across(const Problem& p);
NNPOOL_DRIVER bool suits_wide_along(const Problem& p, Offset lanes, Offset lane_bytes);
NNPOOL_DRIVER bool run_wide_across(const Problem& p, const Job& job, const RunningMaxLoops& kernel);
NNPOOL_DRIVER bool run_wide_along(const Problem& p, const Job& job, const RunningMaxLoops& kernel);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

NNPOOL_INLINE Offset longest_band(const Axis& axis) { return smaller(axis.kernel, most_band_outputs); }

/// Cell `origin` is at offset 0.
NNPOOL_OUTLINE inline Band band_at(const Axis& axis, const Span& outputs, Offset origin, Offset input_step,
                                   Offset output_step) {
  const Taps first = taps_at(axis, outputs.begin);
  const Taps last = taps_at(axis, outputs.end - 1);
  const Offset core_end = first.first + first.cells;
  return {length(outputs),
          last.first - first.first,
          core_end - last.first,
          last.first + last.cells - core_end,
          (last.first - origin) * input_step,
          input_step,
          output_step};
}

/// Fours are taken along whichever of the two leaves fewer vectors done twice.
NNPOOL_OUTLINE inline BandGrid grid_of(const Spacing& lines, const Spacing& vectors, Offset kept) {
  const bool along_lines = (-lines.count & 3) * vectors.count < (-vectors.count & 3) * lines.count;
  return along_lines ? BandGrid{vectors, lines, kept} : BandGrid{lines, vectors, kept};
}

/// Output columns whose cells fit one tile of [column][row of a band][vectors of channels].
class WideColumns {
 public:
  static constexpr Offset tile_bytes = 24576;
  static constexpr Offset most_bands = 8;

  WideColumns(const Problem& p, const Job& job, const RunningMaxLoops& kernel, const Span& outputs)
      : p_(p), job_(job), kernel_(kernel), outputs_(outputs), origin_(taps_at(p.x, outputs.begin).first) {
    const Taps last = taps_at(p.x, outputs.end - 1);
    columns_ = last.first + last.cells - origin_;
    const Offset vectors = length(job.box.channels) / kernel.lanes;
    const Offset room = tile_bytes / (columns_ * kernel.lanes * kernel.lane_bytes);
    rows_ = even_share(length(job.box.y), smaller(longest_band(p.y), room / smaller<Offset>(vectors, 4)));
    block_ = (room / rows_ >= vectors ? vectors : (room / rows_) & ~Offset{3}) * kernel.lanes;
    width_ = even_share(length(outputs), longest_band(p.x));
    Band* band = along_;
    for (Offset x = outputs.begin; x < outputs.end; x += (band++)->outputs) {
      *band = band_at(p.x, {x, x + smaller(width_, outputs.end - x)}, origin_, rows_ * block_, p.x.output_step);
    }
  }

  bool reduce(Offset plane, Offset z) {
    const Span& rows = job_.box.y;
    bool nan = false;
    for (Offset left = length(rows); left > 0; left -= rows_) {
      nan = reduce_band(plane, z, next_piece(rows, left, rows_)) || nan;
    }
    return nan;
  }

 private:
  bool reduce_band(Offset plane, Offset z, const Span& rows) {
    const Span& all = job_.box.channels;
    const Offset lanes = kernel_.lanes;
    const Band down = band_at(p_.y, rows, 0, p_.y.input_step, block_);
    const Offset input =
        plane * p_.input_plane_step + taps_at(p_.z, z).first * p_.z.input_step + origin_ * p_.x.input_step;
    const Offset output = output_offset(p_, plane, z, rows.begin, outputs_.begin);
    bool nan = false;
    for (Offset left = length(all); left > 0; left -= block_) {
      const Offset channels = left < block_ ? (left + lanes - 1) & -lanes : block_;
      const Offset first = all.end - larger(left, channels);
      const Spacing vectors = {channels / lanes, lanes, lanes};
      nan = kernel_.bands_in(down, grid_of({columns_, p_.x.input_step, rows_ * block_}, vectors, lanes),
                             advanced(job_.input, input + first, kernel_.element_bytes), tile_) ||
            nan;
      const BandGrid grid = grid_of({length(rows), block_, p_.y.output_step}, vectors, lanes);
      const Band* band = along_;
      for (Offset x = 0; x < length(outputs_); x += (band++)->outputs) {
        kernel_.bands_out(*band, grid, tile_,
                          advanced(job_.output, output + x * p_.x.output_step + first, kernel_.element_bytes));
      }
    }
    return nan;
  }

  alignas(64) Array<unsigned char, tile_bytes> tile_;
  Array<Band, most_bands> along_;
  const Problem& p_;
  const Job& job_;
  const RunningMaxLoops& kernel_;
  Span outputs_;
  /// The first input column; the columns, rows and channels that the tile holds; the outputs of a band along x.
  Offset origin_, columns_, rows_, block_, width_;
};

/// Output columns whose cells fit a tile of several lines. One gap is both the padding after a line and that
/// before the next.
class WideLines {
 public:
  WideLines(const Problem& p, const Job& job, const RunningMaxLoops& kernel, Offset x, Offset width)
      : p_(p), job_(job), kernel_(kernel), x_(x), outputs_(width * p.channels) {
    const Taps last = taps_at(p.x, x + width - 1);
    const Offset origin = taps_at(p.x, x).first;
    // Whole vectors of the input row, as far as it goes.
    source_ = origin * p.channels & -kernel.lanes;
    cells_ = smaller<Offset>(((last.first + last.cells) * p.channels + kernel.lanes - 1) & -kernel.lanes,
                             p.x.input * p.channels) -
             source_;
    if (cells_ < kernel.lanes && source_ > 0) {
      source_ -= kernel.lanes;
      cells_ += kernel.lanes;
    }
    lead_ = source_ - (x - p.x.pad_begin) * p.channels;
    const Offset trail = (width + p.x.kernel - 1) * p.channels - lead_ - cells_;
    pitch_ = (cells_ + larger(larger(lead_, trail), Offset{0}) + kernel.lanes - 1) & -kernel.lanes;
    start_ = (larger<Offset>(lead_, 0) + kernel.lanes - 1) & -kernel.lanes;
    overhang_ = kernel.lanes + p.x.kernel * p.channels;
  }

  bool reduce(const Span& planes, const Span& rows) {
    const Offset capacity = wide_tile_bytes / (pitch_ * kernel_.lane_bytes);
    const Offset height =
        length(rows) <= capacity ? length(rows) : capacity - capacity % smaller(capacity, longest_band(p_.y));
    // Bands take narrow planes four at a time.
    const Offset room = capacity / height;
    const Offset block = smaller(room < 4 ? room : room & ~Offset{3}, length(planes));
    const Offset whole = cells_ & -kernel_.lanes;
    kernel_.clear(tile_, start_, 1, 0);
    kernel_.clear(advanced(tile_, start_ + whole, kernel_.lane_bytes), pitch_ - whole, block * height, pitch_);
    kernel_.clear(advanced(tile_, start_ + block * height * pitch_, kernel_.lane_bytes), overhang_, 1, 0);
    for (Offset plane = planes.begin, count = 0; plane < planes.end; plane += count) {
      count = smaller(block, planes.end - plane);
      for (Offset left = length(rows); left > 0; left -= height) {
        fill_tile(plane, count, next_piece(rows, left, height));
        empty_tile(plane, count, next_piece(rows, left, height));
      }
    }
    return nan_;
  }

 private:
  /// A window is at most a sixteenth of the tile wide. That much may come before the first line, and after the last.
  static constexpr Offset buffer_bytes = wide_tile_bytes + wide_tile_bytes / 8 + 4 * widest_vector_bytes;

  void fill_tile(Offset plane, Offset planes, const Span& rows) {
    const Offset bytes = kernel_.element_bytes;
    const Offset step = p_.input_plane_step;
    const void* const input = advanced(job_.input, plane * step + source_, bytes);
    // Rows narrower than a vector read on into the next, which the last planes of the tensor do not have.
    Offset safe = planes;
    while (cells_ < kernel_.lanes && safe > 0 && (p_.planes - plane - safe) * step < kernel_.lanes) --safe;
    reduce_down(input, safe, rows, start_);
    for (; safe < planes; ++safe) {
      const Offset size = (step - source_) * bytes;
      copy_elements(spare_, static_cast<const unsigned char*>(advanced(input, safe * step, bytes)), size);
      builtin::fill_bytes(spare_ + size, 0, widest_vector_bytes);
      reduce_down(spare_, 1, rows, start_ + safe * length(rows) * pitch_);
    }
  }

  NNPOOL_OUTLINE void reduce_down(const void* input, Offset planes, const Span& rows, Offset to) {
    const Offset lanes = kernel_.lanes;
    const Offset tail = larger<Offset>(cells_ - lanes, 0);
    const Spacing lines = {planes, p_.input_plane_step, length(rows) * pitch_};
    const BandGrid whole = grid_of(lines, {cells_ / lanes, lanes, lanes}, lanes);
    const BandGrid last = {{1, 0, 0}, lines, cells_ - tail};
    const Offset height = even_share(length(rows), longest_band(p_.y));
    for (Offset left = length(rows); left > 0; left -= height, to += height * pitch_) {
      const Band down = band_at(p_.y, next_piece(rows, left, height), 0, p_.y.input_step, pitch_);
      if (cells_ >= lanes) nan_ = kernel_.bands_in(down, whole, input, advanced(tile_, to, kernel_.lane_bytes)) || nan_;
      if (cells_ % lanes == 0) continue;
      nan_ = kernel_.bands_in(down, last, advanced(input, tail, kernel_.element_bytes),
                              advanced(tile_, to + tail, kernel_.lane_bytes)) ||
             nan_;
    }
  }

  void empty_tile(Offset plane, Offset planes, const Span& rows) {
    const Offset taps = p_.x.kernel;
    const Offset end = start_ + planes * length(rows) * pitch_;
    const void* from = tile_;
    Offset covered = 1;
    for (; covered * 5 < taps; covered *= 3, from = spare_) {
      kernel_.spread(from, spare_, end, covered * p_.channels);
      kernel_.clear(advanced(spare_, end, kernel_.lane_bytes), overhang_, 1, 0);
    }
    // A dense output's planes follow on like its rows, if all of those are here.
    const Offset together = p_.dense_output && length(rows) == p_.y.output ? planes : 1;
    ShiftedLines lines = {{}, (taps - 1) / covered + 1, together * length(rows), outputs_, pitch_, p_.y.output_step, 0};
    for (Offset i = 0; i < 5; ++i) lines.taps[i] = smaller(i * covered, taps - covered) * p_.channels;
    for (Offset i = 0; i < planes; i += together) {
      const Offset first = output_offset(p_, plane + i, 0, rows.begin, x_);
      lines.room = output_offset(p_, job_.box.planes.end - 1, 0, job_.box.y.end, 0) - first;
      kernel_.store_lines(lines, advanced(from, start_ - lead_ + i * length(rows) * pitch_, kernel_.lane_bytes),
                          advanced(job_.output, first, kernel_.element_bytes));
    }
  }

  alignas(64) Array<unsigned char, buffer_bytes> tile_;
  alignas(64) Array<unsigned char, buffer_bytes> spare_;
  const Problem& p_;
  const Job& job_;
  const RunningMaxLoops& kernel_;
  /// The first output column; then, in elements: a line's outputs, its source in an input row, its cells and the
  /// padding before them (negative for cells that no window holds), the distance between lines, the place of the first,
  /// and how far loads pass the last.
  Offset x_, outputs_, source_, cells_, lead_, pitch_, start_, overhang_;
  bool nan_ = false;
};

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_wide_across(const Problem& p) {
  return p.z.kernel == 1 && slides(p.y) && slides(p.x) && p.y.kernel >= 4 && p.x.kernel >= 4 &&
         p.x.kernel <= most_wide_taps;
}

NNPOOL_DRIVER bool suits_wide_along(const Problem& p, Offset lanes, Offset lane_bytes) {
  if (p.channels >= lanes || p.z.input > 1 || p.z.output > 1 || p.y.kernel < 4 || !slides(p.y) || !slides(p.x)) {
    return false;
  }
  const Offset tile = wide_tile_bytes / lane_bytes;
  const bool fills_vectors = smaller(p.x.input, p.x.output) * p.channels >= lanes;
  return has_dense_rows(p) && p.x.kernel <= tile / 16 / p.channels &&
         (fills_vectors || (p.dense_input && p.dense_output && p.input_plane_step <= tile - lanes));
}

NNPOOL_DRIVER bool run_wide_across(const Problem& p, const Job& job, const RunningMaxLoops& kernel) {
  const Box& box = job.box;
  // As many columns as leave room for six rows of four vectors, but not so few that most are shared.
  constexpr Offset room = WideColumns::tile_bytes / (6 * 4 * widest_vector_bytes);
  const Offset most = p.x.input <= room ? unlimited : larger(room - p.x.kernel + 1, 2 * p.x.kernel);
  const Offset width = even_share(p.x.output, smaller(most, WideColumns::most_bands * longest_band(p.x)));
  bool nan = false;
  for (Offset left = p.x.output; left > 0; left -= width) {
    WideColumns columns(p, job, kernel, next_piece(box.x, left, width));
    for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
      for (Offset z = box.z.begin; z < box.z.end; ++z) nan = columns.reduce(plane, z) || nan;
    }
  }
  return nan;
}

NNPOOL_DRIVER bool run_wide_along(const Problem& p, const Job& job, const RunningMaxLoops& kernel) {
  // A piece leaves the tile room for a whole band, unless most of its cells would then be shared with the next.
  const auto columns_in = [&](Offset lines) {
    return (wide_tile_bytes / lines / kernel.lane_bytes - 3 * kernel.lanes) / p.channels - p.x.kernel;
  };
  const Offset most =
      larger(columns_in(longest_band(p.y)) - p.x.kernel, smaller(columns_in(4) - p.x.kernel, 4 * p.x.kernel));
  // The pieces are equal, the last overlapping the one before it, so that all are as wide as a vector.
  const Offset grain = most >= kernel.lanes ? kernel.lanes : 1;
  const Offset width = smaller(p.x.output, grain * even_share((p.x.output - 1) / grain + 1, most / grain));
  // Where a row has several pieces, each band of rows is finished before the next, so that memory is read in order.
  const Box& box = job.box;
  const Offset planes = width < p.x.output ? 1 : length(box.planes);
  const Offset height = width < p.x.output ? even_share(length(box.y), longest_band(p.y)) : length(box.y);
  bool nan = false;
  for (Offset plane = box.planes.begin; plane < box.planes.end; plane += planes) {
    for (Offset rows = length(box.y); rows > 0; rows -= height) {
      for (Offset left = p.x.output; left > 0; left -= width) {
        WideLines lines(p, job, kernel, p.x.output - larger(left, width), width);
        nan = lines.reduce({plane, plane + planes}, next_piece(box.y, rows, height)) || nan;
      }
    }
  }
  return nan;
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
