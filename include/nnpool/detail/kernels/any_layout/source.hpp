// Finds the cells of one tile of the general kernel, and stages them where the first pass cannot read them in place.
#pragma once

#include "nnpool/detail/kernels/any_layout/staging.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The distances between neighbours on each axis.
struct InputSteps {
  Step plane, slice, row, column;
};

/// Positions count elements where a vector holds several pixels, and cells where it does not.
NNPOOL_INLINE InputSteps input_steps(const Problem& p, const GeneralLoops& loops, Fill fill) {
  const Offset bytes = loops.input.bytes;
  const Step column = {p.x.input_step * bytes, fill == Fill::channels ? 1 : p.channels};
  const Step row = {p.y.input_step * bytes, column.position * p.x.input};
  return {{p.input_plane_step * bytes, 0}, {p.z.input_step * bytes, row.position * p.y.input}, row, column};
}

/// The distance between the taps of a window. No window has a second cell further away than the input is long.
NNPOOL_INLINE Step tap_of(const Axis& axis, Step cell) { return smaller(axis.dilation, axis.input) * cell; }

/// The cells that the first pass reads, in the tensor or in a staged copy.
struct Source {
  const char* data;
  /// The cells on each axis. The first of each lies at `first`.
  Span slices, rows, columns;
  Step first;
  InputSteps steps;
  /// With transposed planes, there is one plane here, and its channels are those of them all.
  Offset planes, channels;
};

/// The planes that a transposed pixel has room for. A few planes take only the vectors that they fill.
NNPOOL_INLINE Offset staged_planes(const Problem& p, const GeneralLoops& loops, const Tiling& tiling, Offset planes) {
  const bool is_one_unit = p.channels * loops.input.bytes == tiling.units.bytes;
  if (planes >= tiling.units.group || !is_one_unit) return round_up(planes, tiling.units.group);
  return round_up(planes * p.channels, loops.lanes) / p.channels;
}

class SourceFinder {
 public:
  SourceFinder(const Problem& p, const Job& job, const GeneralLoops& loops, Fill fill, const Tiling& tiling, char* tile)
      : p_(p), job_(job), loops_(loops), fill_(fill), tiling_(tiling), tile_(tile) {}

  NNPOOL_OUTLINE void find(const Box& outputs, Source& source) const {
    const InputSteps steps = input_steps(p_, loops_, fill_);
    source.data = static_cast<const char*>(job_.input);
    source.slices = cells_under(p_.z, outputs.z);
    source.rows = cells_under(p_.y, outputs.y);
    source.columns = cells_under(p_.x, outputs.x);
    source.steps = steps;
    source.planes = length(outputs.planes);
    source.channels = length(outputs.channels);
    Span& columns = source.columns;
    if (reads_whole_rows(p_, loops_, fill_, tiling_.shape)) columns = {0, p_.x.input};
    // A short piece of a long row is widened to a whole vector.
    while (fill_ == Fill::rows && length(columns) * p_.channels < loops_.lanes && length(columns) < p_.x.input) {
      columns.end < p_.x.input ? ++columns.end : --columns.begin;
    }
    source.first = source.slices.begin * steps.slice + source.rows.begin * steps.row + columns.begin * steps.column;
    if (fill_ == Fill::planes) {
      stage_transposed(source, outputs.planes);
      return;
    }
    source.first.bytes += outputs.planes.begin * steps.plane.bytes + outputs.channels.begin * loops_.input.bytes;
    if (tiling_.parts.may_stage && !can_read_in_place(source)) stage_copy(source);
  }

 private:
  /// A vector may reach past a narrow row or pixel only into other cells of the tensor.
  bool can_read_in_place(const Source& source) const {
    const InputSteps& steps = source.steps;
    const Offset last_pixel =
        source.first.bytes + (source.planes - 1) * steps.plane.bytes + (length(source.slices) - 1) * steps.slice.bytes +
        (length(source.rows) - 1) * steps.row.bytes + (length(source.columns) - 1) * steps.column.bytes;
    return p_.dense_input && last_pixel <= p_.planes * steps.plane.bytes - loops_.lanes * loops_.input.bytes;
  }

  /// Points `source` at a dense copy of its cells at the start of the tile.
  void point_at_staged(Source& source) const {
    InputSteps& steps = source.steps;
    source.data = tile_;
    source.first.bytes = 0;
    steps.column.bytes = source.channels * loops_.input.bytes;
    steps.row.bytes = length(source.columns) * steps.column.bytes;
    steps.slice.bytes = length(source.rows) * steps.row.bytes;
    steps.plane.bytes = length(source.slices) * steps.slice.bytes;
  }

  void stage_copy(Source& source) const {
    const char* const first = source.data + source.first.bytes;
    const InputSteps from = source.steps;
    point_at_staged(source);
    const InputSteps& to = source.steps;
    copy_pixels(first, tile_, to.column.bytes,
                {{source.planes, from.plane.bytes, to.plane.bytes},
                 {length(source.slices), from.slice.bytes, to.slice.bytes},
                 {length(source.rows), from.row.bytes, to.row.bytes},
                 {length(source.columns), from.column.bytes, to.column.bytes}});
    builtin::fill_bytes(tile_ + source.planes * to.plane.bytes, 0, widest_vector_bytes);
  }

  void stage_transposed(Source& source, const Span& planes) const {
    const char* const first = source.data + source.first.bytes;
    const InputSteps from = source.steps;
    const Offset width = staged_planes(p_, loops_, tiling_, length(planes));
    const Offset last_row = source.first.bytes + (planes.end - 1) * from.plane.bytes +
                            (length(source.slices) - 1) * from.slice.bytes + (length(source.rows) - 1) * from.row.bytes;
    source.planes = 1;
    source.channels *= width;
    point_at_staged(source);
    PlaneRows rows = {length(source.columns) * from.column.bytes,
                      length(source.rows),
                      from.row.bytes,
                      planes,
                      from.plane.bytes,
                      p_.dense_input && last_row <= p_.planes * from.plane.bytes - 16};
    Offset slices = length(source.slices);
    if (from.slice.bytes == rows.rows * from.row.bytes) {
      rows.rows *= slices;
      slices = 1;
    }
    for (Offset slice = 0; slice < slices; ++slice) {
      PlaneTransposer(loops_, tiling_.units)
          .stage(first + slice * from.slice.bytes, rows, width, tile_ + slice * source.steps.slice.bytes);
    }
  }

  const Problem& p_;
  const Job& job_;
  const GeneralLoops& loops_;
  Fill fill_;
  const Tiling& tiling_;
  char* tile_;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
