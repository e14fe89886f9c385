// Gets the results of one tile of the general kernel to the output: finishes them, and unstages them where need be.
#pragma once

#include "nnpool/detail/kernels/any_layout/finish_driver.hpp"
#include "nnpool/detail/kernels/any_layout/source.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Rows of partial results, plane after plane. The distances are in bytes.
struct Lines {
  char* first;
  Offset pitch, pixel;
};

/// The outputs of one tile.
struct TileOutputs {
  Span planes;
  Offset z;
  Span rows, columns, channels;
};

class TileWriter {
 public:
  TileWriter(const Problem& p, const Job& job, const GeneralLoops& loops, Fill fill, const Tiling& tiling, char* tile,
             StretchList& rows, StretchList& columns)
      : p_(p),
        job_(job),
        loops_(loops),
        fill_(fill),
        tiling_(tiling),
        tile_(tile),
        finisher_(p, loops, rows, columns) {}

  /// Whether the last pass may store straight to the output, since the finish would only copy.
  bool can_skip_finish(const TileOutputs& outputs) const {
    return only_copies() && fill_ != Fill::planes && has_even_rows(outputs) &&
           length(outputs.columns) * length(outputs.channels) >= loops_.lanes &&
           (fill_ == Fill::channels || p_.x.output_step == p_.channels);
  }

  Lines in_output(const TileOutputs& outputs) const {
    const Offset bytes = loops_.output_bytes;
    const Offset first = output_offset(p_, outputs.planes.begin, outputs.z, outputs.rows.begin, outputs.columns.begin);
    return {static_cast<char*>(job_.output) + (first + outputs.channels.begin) * bytes, p_.y.output_step * bytes,
            p_.x.output_step * bytes};
  }

  /// Whether the finish could take all the rows as one run, if the results had no gaps.
  bool can_join_rows(const TileOutputs& outputs) const {
    const Offset row = length(outputs.columns) * p_.channels;
    return p_.y.output_step == row && has_even_rows(outputs) &&
           length(outputs.planes) * length(outputs.rows) * row >= loops_.lanes &&
           has_one_count(p_, loops_, p_.y, outputs.rows) && has_one_count(p_, loops_, p_.x, outputs.columns);
  }

  /// Whether results with no gaps between them may go straight to the output.
  bool can_pack_into_output(const TileOutputs& outputs) const {
    return only_copies() && p_.x.output_step == p_.channels && can_join_rows(outputs);
  }

  /// Returns true if it left some outputs for the repair.
  NNPOOL_OUTLINE bool write(const TileOutputs& outputs, const Source& source, const Taps& depth, const Lines& results) {
    const Offset bytes = loops_.output_bytes;
    const Offset row = length(outputs.columns) * source.channels;
    const Offset rows = length(outputs.rows);
    const Lines output = in_output(outputs);
    const IndexLayout& indices = index_layout(job_);
    const Offset index_row = indices.y_step;
    const Offset index_plane = indices.plane_step;
    const Offset first_index = outputs.planes.begin * index_plane + outputs.z * indices.z_step +
                               outputs.rows.begin * index_row + outputs.columns.begin * p_.channels +
                               outputs.channels.begin;
    Finishing f;
    f.results = results.first;
    f.output = output.first;
    f.indices = loops_.uses_positions ? index_at(job_, first_index) : nullptr;
    f.depth = depth;
    f.rows = f.columns = {};
    f.plane = {source.planes, rows * results.pitch, {p_.output_plane_step * bytes, index_plane}};
    f.row = {rows, results.pitch, {output.pitch, index_row}};
    f.column = {length(outputs.columns), results.pixel, {output.pixel, p_.channels}};
    f.channels = source.channels;
    f.is_flat = output.pixel == source.channels * bytes;
    f.lane_cells = f.lane_counted = nullptr;
    f.index_bytes = job_.index_bytes;
    const bool is_packed = results.pitch == length(outputs.columns) * results.pixel;
    const bool has_runs = f.is_flat && (row >= loops_.lanes || (is_packed && can_join_rows(outputs)));
    if (fill_ == Fill::channels || (fill_ == Fill::rows && has_runs))
      return finisher_.finish(f, outputs.rows, outputs.columns);

    // The outputs are staged, as rows of at least one vector, in the part of the tile that does not hold the results.
    const Finishing in_place = f;
    const Offset pitch = larger(row, loops_.lanes);
    char* const staged_indices =
        tile_ + (results.first == tile_ + tiling_.parts.results ? tiling_.parts.lines : tiling_.parts.results);
    f.indices = staged_indices;
    f.output = staged_indices + (loops_.uses_positions ? source.planes * rows * pitch * index_bytes : 0);
    f.column.to = {source.channels * bytes, source.channels};
    f.row.to = {pitch * bytes, pitch};
    f.is_flat = true;
    bool left_outputs = false;
    if (only_copies() && (is_packed || fill_ == Fill::rows)) {
      f.output = results.first;
      f.row.to.bytes = results.pitch;
    } else {
      f.plane.to = rows * f.row.to;
      Finishing staged = f;
      left_outputs = finisher_.finish(staged, outputs.rows, outputs.columns);
    }
    if (fill_ == Fill::planes) {
      const PlaneRows planes = {length(outputs.columns) * output.pixel, rows, output.pitch, outputs.planes,
                                in_place.plane.to.bytes};
      PlaneTransposer(loops_, tiling_.units)
          .unstage(f.output, planes, staged_planes(p_, loops_, tiling_, length(outputs.planes)),
                   output.first - outputs.planes.begin * planes.plane_step);
      if (loops_.uses_positions) unstage_indices(f.indices, in_place.indices, outputs);
    } else {
      copy_out(f, in_place);
    }
    return left_outputs;
  }

 private:
  bool only_copies() const { return loops_.finish_only_copies && !p_.arithmetic.clamps; }

  /// Whether the output's rows are evenly spaced from one plane to the next.
  bool has_even_rows(const TileOutputs& outputs) const {
    const IndexLayout& indices = index_layout(job_);
    return length(outputs.planes) == 1 ||
           (p_.output_plane_step == length(outputs.rows) * p_.y.output_step &&
            (!loops_.uses_positions || indices.plane_step == length(outputs.rows) * indices.y_step));
  }

  /// An index is a unit of its own, so a group of planes takes several vectors of them. `first` is the tile's first.
  NNPOOL_OUTLINE void unstage_indices(const char* staged, char* first, const TileOutputs& outputs) const {
    const Offset bytes = job_.index_bytes;
    const IndexLayout& indices = index_layout(job_);
    const Units units = units_of(loops_, bytes);
    const Offset count = length(outputs.planes);
    const Offset width = staged_planes(p_, loops_, tiling_, count);
    const Offset group = smaller(count, tiling_.units.group);
    PlaneRows rows = {
        length(outputs.columns) * bytes, length(outputs.rows), indices.y_step * bytes, {}, indices.plane_step * bytes};
    for (Offset slot = 0; slot < count; slot += group) {
      // The last group overlaps the one before it in the tensor, but not in the tile.
      const Offset plane = smaller(slot, count - group);
      for (Offset done = 0; done < group; done += units.group) {
        rows.planes = {plane + done, plane + smaller(done + units.group, group)};
        PlaneTransposer(loops_, units).unstage(staged + (slot + done) * bytes, rows, width, first);
      }
    }
  }

  /// Copies what was finished into `staged` to where `real` would have put it.
  void copy_out(const Finishing& staged, const Finishing& real) const {
    const auto copy = [&](const char* from, char* to, Offset Step::*unit, Offset bytes) {
      const auto spacing = [&](Offset count, Step from_step, Step to_step) {
        return ByteSpacing{count, from_step.*unit * bytes, to_step.*unit * bytes};
      };
      copy_pixels(from, to, staged.column.to.*unit * bytes,
                  {spacing(real.plane.count, real.row.count * staged.row.to, real.plane.to),
                   spacing(real.row.count, staged.row.to, real.row.to),
                   spacing(real.column.count, staged.column.to, real.column.to)});
    };
    copy(staged.output, real.output, &Step::bytes, 1);
    if (loops_.uses_positions) {
      copy(staged.indices, real.indices, &Step::position, job_.index_bytes);
    }
  }

  const Problem& p_;
  const Job& job_;
  const GeneralLoops& loops_;
  Fill fill_;
  const Tiling& tiling_;
  char* tile_;
  FinishDriver finisher_;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
