// The tiles and the order of passes of a large stride-1 max.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/taps.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Outputs `first` to `first + 3`, of those below `end`. Cell `origin` is at offset 0, and so is output `first`.
NNPOOL_OUTLINE inline Quad quad_at(const Axis& axis, Offset first, Offset end, Offset origin, Offset input_step,
                                   Offset output_step) {
  const auto tap = [&](Offset i) {
    const std::int64_t cell = std::int64_t{first} - axis.pad_begin + i;
    return (static_cast<Offset>(bounded<std::int64_t>(cell, 0, axis.input - 1)) - origin) * input_step;
  };
  // Taps that only absent outputs have are not read.
  const Offset last = smaller<Offset>(3, end - 1 - first);
  const auto after = [&](Offset i) { return tap(axis.kernel - 1 + smaller(i, last)); };
  const auto output = [&](Offset i) { return smaller(i, last) * output_step; };
  return {{tap(0), tap(1), tap(2)},
          {after(1), after(2), after(3)},
          tap(3),
          after(0),
          input_step,
          {0, output(1), output(2), output(3)}};
}

/// Output columns whose cells fit one tile of [column][4 rows][vectors of channels].
class WideColumns {
 public:
  WideColumns(const Problem& p, const Job& job, const WideKernel& kernel, const Span& outputs)
      : p_(p), job_(job), kernel_(kernel), outputs_(outputs), origin_(taps_at(p.x, outputs.begin).first) {
    const Taps last = taps_at(p.x, outputs.end - 1);
    columns_ = last.first + last.cells - origin_;
    // Whole cache lines, where the channels allow.
    const Offset vectors = (tile_bytes / (4 * columns_ * kernel.lanes * kernel.lane_bytes)) & ~Offset{1};
    block_ = smaller(vectors * kernel.lanes, length(job.box.channels) & -kernel.lanes);
    for (Offset i = 0; 4 * i < length(outputs); ++i) {
      along_[i] = quad_at(p.x, outputs.begin + 4 * i, outputs.end, origin_, 4 * block_, p.x.output_step);
    }
  }

  /// Output rows y to y + 3, as far as the box has them.
  bool reduce(Offset plane, Offset z, Offset y) {
    const Box& box = job_.box;
    const Quad down = quad_at(p_.y, y, box.y.end, 0, p_.y.input_step, block_);
    const Offset input =
        plane * p_.input_plane_step + taps_at(p_.z, z).first * p_.z.input_step + origin_ * p_.x.input_step;
    const Offset output = output_offset(p_, plane, z, y, outputs_.begin);
    bool nan = false;
    for (Offset left = length(box.channels); left > 0; left -= block_) {
      const Offset channels = left < block_ ? (left + kernel_.lanes - 1) & -kernel_.lanes : block_;
      const Offset vectors = channels / kernel_.lanes;
      const Offset first = box.channels.end - larger(left, channels);
      nan = kernel_.quads_in(down, {vectors, columns_, p_.x.input_step, 4 * block_, kernel_.lanes},
                             advanced(job_.input, input + first, kernel_.element_bytes), tile_) ||
            nan;
      const QuadLines rows = {vectors, smaller<Offset>(4, box.y.end - y), block_, p_.y.output_step, kernel_.lanes};
      for (Offset i = 0; 4 * i < length(outputs_); ++i) {
        kernel_.quads_out(along_[i], rows, tile_,
                          advanced(job_.output, output + 4 * i * p_.x.output_step + first, kernel_.element_bytes));
      }
    }
    return nan;
  }

 private:
  static constexpr Offset tile_bytes = most_wide_columns * 4 * 2 * widest_vector_bytes;

  alignas(64) Array<unsigned char, tile_bytes> tile_;
  Array<Quad, most_wide_columns / 4> along_;
  const Problem& p_;
  const Job& job_;
  const WideKernel& kernel_;
  Span outputs_;
  /// The first input column, the columns, and the channels that the tile holds.
  Offset origin_, columns_, block_;
};

/// Output columns whose cells fit a quarter of a tile of lines. One gap is both the padding after a line and that
/// before the next.
class WideLines {
 public:
  WideLines(const Problem& p, const Job& job, const WideKernel& kernel, Offset x, Offset width)
      : p_(p), job_(job), kernel_(kernel), x_(x), outputs_(width * p.channels) {
    const Taps last = taps_at(p.x, x + width - 1);
    const Offset origin = taps_at(p.x, x).first;
    source_ = origin * p.channels;
    cells_ = (last.first + last.cells - origin) * p.channels;
    lead_ = (origin - (x - p.x.pad_begin)) * p.channels;
    const Offset trail = (width + p.x.kernel - 1) * p.channels - lead_ - cells_;
    pitch_ = (cells_ + larger(lead_, trail) + kernel.lanes - 1) & -kernel.lanes;
    start_ = (lead_ + kernel.lanes - 1) & -kernel.lanes;
    overhang_ = kernel.lanes + p.x.kernel * p.channels;
  }

  bool reduce() {
    const Box& box = job_.box;
    const Offset capacity = wide_tile_bytes / (pitch_ * kernel_.lane_bytes);
    const Offset band = length(box.y) <= capacity ? length(box.y) : capacity & ~Offset{3};
    const Offset block = smaller(capacity / band, length(box.planes));
    kernel_.clear(tile_, start_ + block * band * pitch_ + overhang_);
    for (Offset plane = box.planes.begin, planes = 0; plane < box.planes.end; plane += planes) {
      planes = smaller(block, box.planes.end - plane);
      for (Offset left = length(box.y); left > 0; left -= band) {
        const Span rows = {box.y.end - left, box.y.end - larger<Offset>(left - band, 0)};
        fill_tile(plane, planes, rows);
        empty_tile(plane, planes, rows);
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
      __builtin_memset(spare_ + size, 0, widest_vector_bytes);
      reduce_down(spare_, 1, rows, start_ + safe * length(rows) * pitch_);
    }
  }

  NNPOOL_OUTLINE void reduce_down(const void* input, Offset planes, const Span& rows, Offset to) {
    const Offset lanes = kernel_.lanes;
    const Offset tail = larger<Offset>(cells_ - lanes, 0);
    const QuadLines whole = {cells_ / lanes, planes, p_.input_plane_step, length(rows) * pitch_, lanes};
    const QuadLines last = {1, planes, whole.input_step, whole.output_step, cells_ - tail};
    for (Offset left = length(rows); left > 0; left -= 4, to += 4 * pitch_) {
      const Quad down = quad_at(p_.y, rows.end - left, rows.end, 0, p_.y.input_step, pitch_);
      if (whole.vectors > 0)
        nan_ = kernel_.quads_in(down, whole, input, advanced(tile_, to, kernel_.lane_bytes)) || nan_;
      if (whole.vectors * lanes == cells_) continue;
      nan_ = kernel_.quads_in(down, last, advanced(input, tail, kernel_.element_bytes),
                              advanced(tile_, to + tail, kernel_.lane_bytes)) ||
             nan_;
    }
  }

  void empty_tile(Offset plane, Offset planes, const Span& rows) {
    const Offset taps = p_.x.kernel;
    const Offset end = start_ + planes * length(rows) * pitch_;
    const void* from = tile_;
    Offset covered = 1;
    for (; covered * 5 < taps; covered *= 4, from = spare_) {
      kernel_.spread(from, spare_, end, covered * p_.channels);
      kernel_.clear(advanced(spare_, end, kernel_.lane_bytes), overhang_);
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
  const WideKernel& kernel_;
  /// The first output column; then, in elements: a line's outputs, its source in an input row, its cells and the
  /// padding before them, the distance between lines, the place of the first, and how far loads pass the last.
  Offset x_, outputs_, source_, cells_, lead_, pitch_, start_, overhang_;
  bool nan_ = false;
};

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool run_wide_across(const Problem& p, const Job& job, const WideKernel& kernel) {
  const Box& box = job.box;
  const bool fits = larger(p.x.input, p.x.output) <= most_wide_columns;
  const Offset width = fits ? p.x.output : (most_wide_columns - p.x.kernel + 1) & ~Offset{3};
  bool nan = false;
  for (Offset left = p.x.output; left > 0; left -= width) {
    WideColumns columns(p, job, kernel, {p.x.output - left, p.x.output - larger<Offset>(left - width, 0)});
    for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
      for (Offset z = box.z.begin; z < box.z.end; ++z) {
        for (Offset rows = length(box.y); rows > 0; rows -= 4) nan = columns.reduce(plane, z, box.y.end - rows) || nan;
      }
    }
  }
  return nan;
}

NNPOOL_DRIVER bool run_wide_along(const Problem& p, const Job& job, const WideKernel& kernel) {
  // The pieces are equal, the last overlapping the one before it, so that all are as wide as a vector.
  const Offset most = (wide_tile_bytes / 4 / kernel.lane_bytes - kernel.lanes) / p.channels - 2 * p.x.kernel;
  const Offset pieces = (p.x.output - 1) / most + 1;
  const Offset width = (p.x.output - 1) / pieces + 1;
  bool nan = false;
  for (Offset left = p.x.output; left > 0; left -= width) {
    nan = WideLines(p, job, kernel, p.x.output - larger(left, width), width).reduce() || nan;
  }
  return nan;
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
}  // namespace nnpool::detail
