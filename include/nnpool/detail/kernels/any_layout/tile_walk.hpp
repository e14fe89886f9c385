// Takes the general kernel through a box, one tile at a time, and each tile through its passes.
#pragma once

#include "nnpool/detail/kernels/any_layout/shifted_lines.hpp"
#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

class TileWalk {
 public:
  TileWalk(const Problem& p, const Job& job, const GeneralLoops& loops, Fill fill, const Tiling& tiling, char* tile)
      : p_(p),
        box_(job.box),
        loops_(loops),
        fill_(fill),
        tiling_(tiling),
        spare_(tile + tiling.parts.spare),
        lines_(tile + tiling.parts.lines),
        results_(tile + tiling.parts.results),
        finder_(p, job, loops, fill, tiling, tile),
        writer_(p, job, loops, fill, tiling, tile, rows_, columns_) {}

  bool run() {
    const TileShape& shape = tiling_.shape;
    Box piece = box_;
    const bool stages_last_planes = fill_ == Fill::rows && tiling_.parts.may_stage;
    const Offset first_staged = stages_last_planes ? p_.planes - staged_last_planes(p_, loops_, shape) : 0;
    for (Offset plane = box_.planes.begin; plane < box_.planes.end; plane = piece.planes.end) {
      const Offset end = plane < first_staged ? smaller(first_staged, box_.planes.end) : box_.planes.end;
      piece.planes = {plane, plane + smaller(shape.planes, end - plane)};
      // A last group of planes is filled up with some that are done already.
      piece.planes.begin =
          larger(smaller(piece.planes.begin, piece.planes.end - tiling_.units.group), box_.planes.begin);
      for (Offset slices = length(box_.z); slices > 0; slices -= shape.slices) {
        piece.z = next_piece(box_.z, slices, shape.slices);
        for_each_piece(box_.y, larger(shape.rows, tiling_.rows.band), [&](const Span& rows) NNPOOL_ALWAYS_INLINE {
          piece.y = rows;
          for_each_piece(box_.x, shape.columns, [&](const Span& columns) NNPOOL_ALWAYS_INLINE {
            piece.x = columns;
            reduce_piece(piece);
          });
        });
      }
    }
    return needs_repair_;
  }

 private:
  /// A piece has the rows of one tile, or of one band that is taller.
  NNPOOL_OUTLINE void reduce_piece(Box& piece) {
    const Span& all = box_.channels;
    for (Offset left = length(all); left > 0; left -= tiling_.shape.channels) {
      piece.channels = next_piece(all, left, tiling_.shape.channels);
      if (fill_ == Fill::channels) piece.channels.begin = smaller(piece.channels.begin, all.end - loops_.lanes);
      finder_.find(piece, source_);
      for (Offset z = piece.z.begin; z < piece.z.end; ++z) {
        const Taps depth = taps_at(p_.z, z);
        for_each_piece(piece.y, tiling_.shape.rows, [&](const Span& rows) NNPOOL_ALWAYS_INLINE {
          outputs_ = {piece.planes, z, rows, piece.x, piece.channels};
          const Lines results = reduce_tile(depth, rows.begin != piece.y.begin);
          if (results.first != nullptr) note(writer_.write(outputs_, source_, depth, results));
        });
      }
    }
  }

  /// Returns the results, or none if they are the outputs already.
  NNPOOL_INLINE Lines reduce_tile(const Taps& depth, bool continues_band) {
    const InputSteps& steps = source_.steps;
    const Cursor first = Cursor{source_.data, 0} + source_.first + (depth.first - source_.slices.begin) * steps.slice;
    // Each pass fills in the rest.
    AxisPass pass = {first, 0, nullptr, {}, 0, {depth.cells, 1, tap_of(p_.z, steps.slice), tap_of(p_.y, steps.row)}};
    const bool may_skip_finish = writer_.can_skip_finish(outputs_);
    if (tiling_.across == Across::shifts) return reduce_shifted_lines(pass, continues_band, may_skip_finish);

    const Offset pixel = source_.channels * loops_.tile.bytes;
    Lines lines = {lines_, line_pitch(length(source_.columns) * source_.channels, loops_.lanes) * loops_.tile.bytes,
                   pixel};
    if (tiling_.across == Across::none) {
      const bool is_last =
          may_skip_finish && !tiling_.rows.has_seed && length(source_.columns) == length(outputs_.columns);
      reduce_rows(pass, is_last ? writer_.in_output(outputs_) : lines, continues_band);
      lines.first += (outputs_.columns.begin - source_.columns.begin) * pixel;
      return is_last ? Lines{} : lines;
    }

    if (tiling_.transposes_lines && line_count() >= units_of(loops_, pixel).group) {
      reduce_rows(pass, lines, continues_band);
      return reduce_transposed_lines(lines);
    }

    // Stores of narrow pixels run on, so their rows have room to spare.
    const Offset columns = length(outputs_.columns) + spare_results(tiling_.columns);
    const bool is_last = may_skip_finish && fill_ == Fill::channels && !tiling_.columns.has_seed;
    const Lines results = is_last
                              ? writer_.in_output(outputs_)
                              : Lines{results_, columns * pixel + (fill_ == Fill::rows ? vector_bytes() : 0), pixel};
    if (tiling_.across == Across::at_once) {
      reduce_at_once(pass, results);
    } else {
      if (fill_ == Fill::rows) loops_.tile.clear(lines_ + line_count() * lines.pitch, 1, 1, 0);
      reduce_rows(pass, lines, continues_band);
      reduce_pixels(lines, results);
    }
    return is_last ? Lines{} : results;
  }

  /// The vectors of one row of the source, on their way to `lines`, which have `rows` rows to a plane.
  NNPOOL_INLINE Grid grid_of_rows(const InputSteps& steps, Offset element_bytes, const Lines& lines,
                                  Offset rows) const {
    const Offset channels = source_.channels;
    const Offset columns = length(source_.columns);
    // If all the lanes of a pixel have one position, a vector that started within a pixel would have the wrong ones.
    const bool is_flat = steps.column.bytes == channels * element_bytes &&
                         lines.pixel == channels * loops_.tile.bytes &&
                         (!loops_.uses_positions || steps.column.position == channels);
    if (!is_flat)
      return {evenly(columns, steps.column, lines.pixel), vectors_over(loops_, channels, {element_bytes, 0})};
    return {evenly(source_.planes, steps.plane, rows * lines.pitch),
            vectors_over(loops_, columns * channels, {element_bytes, 1})};
  }

  /// Reduces the input down the depth and the height.
  NNPOOL_OUTLINE void reduce_rows(AxisPass& pass, const Lines& lines, bool continues_band) {
    pass.origin = source_.rows.begin;
    InputSteps staged;
    if (tiling_.stages_rows) stage_rows(pass, staged);
    const InputSteps& steps = tiling_.stages_rows ? staged : source_.steps;
    const ReduceLoops& reading = tiling_.stages_rows ? loops_.tile : loops_.input;
    pass.target = lines.first;
    pass.cell = steps.row;
    pass.result = lines.pitch;
    const Grid grid = grid_of_rows(steps, reading.bytes, lines, length(outputs_.rows));
    note(AxisDriver(p_, loops_, reading, pass, grid)
             .reduce(p_.y, outputs_.rows, tiling_.rows, rows_, spare_, continues_band));
  }

  /// Reduces the input down the depth alone, into the spare part. It points `pass` there, and sets `staged` to its
  /// steps.
  NNPOOL_OUTLINE void stage_rows(AxisPass& pass, InputSteps& staged) {
    const InputSteps& steps = source_.steps;
    const Span rows = cells_under(p_.y, outputs_.rows);
    const Offset row = length(source_.columns) * source_.channels;
    const Offset bytes = loops_.tile.bytes;
    const bool is_one_run = steps.column.bytes == source_.channels * loops_.input.bytes &&
                            steps.row.bytes == row * loops_.input.bytes &&
                            (!loops_.uses_positions || (fill_ == Fill::rows && steps.row.position == row)) &&
                            length(rows) * row >= loops_.lanes;
    const Lines lines = {spare_, (is_one_run ? row : line_pitch(row, loops_.lanes)) * bytes, source_.channels * bytes};
    Grid grid = grid_of_rows(steps, loops_.input.bytes, lines, length(rows));
    if (is_one_run) grid.vectors = vectors_over(loops_, length(rows) * row, {loops_.input.bytes, 1});
    pass.target = spare_;
    pass.cell = steps.row;
    pass.result = lines.pitch;
    note(AxisDriver(p_, loops_, loops_.input, pass, grid)
             .reduce_stretch({rows.begin, 0, is_one_run ? 1 : length(rows), 1, 0}, 1, 1));
    pass.first = {spare_, 0};
    pass.origin = rows.begin;
    pass.depth = no_depth;
    staged = {{length(rows) * lines.pitch, 0}, {}, {lines.pitch, 0}, {lines.pixel, source_.channels}};
  }

  /// Reduces lines along the width, with one pixel or part of one in each vector.
  NNPOOL_INLINE void reduce_pixels(const Lines& lines, const Lines& results) {
    const AxisPass pass = {{lines.first, 0}, source_.columns.begin, results.first,
                           {lines.pixel, 0}, results.pixel,         no_depth};
    const Grid grid = {evenly(line_count(), {lines.pitch, 0}, results.pitch),
                       vectors_over(loops_, source_.channels, {loops_.tile.bytes, 0})};
    AxisDriver(p_, loops_, loops_.tile, pass, grid)
        .reduce(p_.x, outputs_.columns, tiling_.columns, columns_,
                results.first + length(outputs_.columns) * results.pixel);
  }

  /// Does what reduce_pixels does, and in the same order, with one pixel of many lines in each vector.
  NNPOOL_OUTLINE Lines reduce_transposed_lines(const Lines& lines) {
    const Units units = units_of(loops_, lines.pixel);
    const PlaneTransposer transposer(loops_, units);
    const Span all = {0, line_count()};
    const Offset width = round_up(all.end, units.group);
    const Offset cell_bytes = larger<Offset>(length(source_.columns) * lines.pixel, 16);
    const Offset row = length(outputs_.columns) * lines.pixel;
    // Each register of an accumulator has its own share of the tile.
    for (Offset share = 0; share < general_tile_bytes; share += loops_.tile_bytes) {
      transposer.stage(lines.first + share, {cell_bytes, 1, cell_bytes, all, lines.pitch}, width, spare_ + share);
    }
    const Offset pixel = width * lines.pixel;
    const AxisPass pass = {{spare_, 0}, source_.columns.begin, lines_, {pixel, 0}, pixel, no_depth};
    const Grid grid = {one_place, vectors_over(loops_, width * source_.channels, {loops_.tile.bytes, 0})};
    AxisDriver(p_, loops_, loops_.tile, pass, grid).reduce(p_.x, outputs_.columns, {}, columns_, nullptr);
    // The finish reads a whole vector from the last row.
    loops_.tile.clear(results_ + all.end * row, 1, 1, 0);
    for (Offset share = 0; share < general_tile_bytes; share += loops_.tile_bytes) {
      transposer.unstage(lines_ + share, {row, 1, row, all, row}, width, results_ + share);
    }
    return {results_, row, lines.pixel};
  }

  /// Reduces the input along the width, for each stretch of rows.
  NNPOOL_OUTLINE void reduce_at_once(const AxisPass& slice, const Lines& results) {
    const InputSteps& steps = source_.steps;
    const Span& all = outputs_.rows;
    const Spacing planes = evenly(source_.planes, steps.plane, length(all) * results.pitch);
    for (Offset y = all.begin, end = 0; y < all.end; y = end) {
      end = end_of_alike(p_.y, y, all.end);
      const Taps height = taps_at(p_.y, y);
      Spacing lines = evenly(end - y, smaller(p_.y.stride, p_.y.input) * steps.row, results.pitch);
      // A grid has no room for both the rows and the planes, unless one follows on from the other.
      const Offset calls = absorb(lines, planes, loops_.uses_positions) ? 1 : planes.count;
      const Grid grid = {lines, vectors_over(loops_, source_.channels, {loops_.input.bytes, 0})};
      for (Offset i = 0; i < calls; ++i) {
        AxisPass pass = slice;
        pass.target = results.first + (y - all.begin) * results.pitch + i * planes.to;
        pass.origin = source_.columns.begin;
        pass.first = slice.first + ((height.first - source_.rows.begin) * steps.row + i * planes.from);
        pass.cell = steps.column;
        pass.result = results.pixel;
        pass.depth.rows = height.cells;
        pass.flat_channels = fill_ == Fill::rows ? p_.channels : 0;
        note(AxisDriver(p_, loops_, loops_.input, pass, grid, chain_of(p_))
                 .reduce(p_.x, outputs_.columns, tiling_.columns, columns_,
                         pass.target + length(outputs_.columns) * results.pixel));
      }
    }
  }

  /// Both passes, for Across::shifts.
  NNPOOL_OUTLINE Lines reduce_shifted_lines(AxisPass& pass, bool continues_band, bool may_skip_finish) {
    ShiftedLines shifted(p_, loops_, tiling_, writer_, source_, outputs_, lines_, results_);
    shifted.clear_padding();
    reduce_rows(pass, shifted.lines(), continues_band);
    return shifted.reduce(may_skip_finish);
  }

  Offset line_count() const { return source_.planes * length(outputs_.rows); }
  Offset vector_bytes() const { return loops_.lanes * loops_.tile.bytes; }
  void note(bool needs_repair) { needs_repair_ = needs_repair_ || needs_repair; }

  const Problem& p_;
  const Box& box_;
  const GeneralLoops& loops_;
  Fill fill_;
  const Tiling& tiling_;
  char *spare_, *lines_, *results_;
  StretchList rows_, columns_;
  SourceFinder finder_;
  TileWriter writer_;
  /// The present tile.
  Source source_;
  TileOutputs outputs_;
  bool needs_repair_ = false;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
