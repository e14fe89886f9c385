// Cuts channels-last windows into the chunks of stream.hpp, and empties the tile into totals before it can overflow or
// gather too much rounding error. ops/float_budget.hpp derives the limits for floats.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/traverse.hpp"
#include "nnpool/detail/ops/float_budget.hpp"

namespace nnpool::detail {

/// Part of a window: `rows` rows, `row_step` elements apart, each of `taps` pixels that are `step` apart.
struct Chunk {
  Offset rows, row_step, taps, step;
  /// Whether the tile holds nothing yet, so that the chunk is to replace its contents.
  bool first;
};

/// A tile holds one accumulator for each vector of a pixel's channels. Its totals are at most twice its size.
struct StreamLoops {
  /// `lane_bytes` is what one channel takes in the tile.
  Offset lanes, element_bytes, output_bytes, lane_bytes;
  /// The channels in one pass of add_chunk, and the channels that fit `stream_tile_bytes`.
  Offset pass_channels, tile_channels;
  /// These are the reducer's traits.
  Offset capacity;
  bool inexact;
  /// Adds a chunk to the tile, one pass of channels after another.
  bool (*add_chunk)(const void* input, Offset channels, const Chunk&, void* tile);
  /// Adds a chunk whose rows have four taps, one row after another, straight into the tile. The driver makes the taps
  /// lie a quarter of the window apart and the rows neighbours, so this reads four plain forward streams. It is for
  /// wide pixels, on which add_chunk would jump about.
  bool (*sweep)(const void* input, Offset channels, const Chunk&, void* tile);
  /// Adds the tile to the totals, which hold nothing yet if this is the `first` time.
  void (*spill)(const void* tile, Offset channels, bool first, void* totals);
  /// Stores `pixels` neighbouring outputs, whose accumulators follow one another in the tile.
  void (*finish)(const Problem&, const Footprint&, const void* tile, Offset channels, Offset pixels, void* output);
  /// Stores one output from the totals.
  void (*finish_totals)(const Problem&, const Footprint&, const void* totals, Offset channels, void* output);
};

inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool for_each_chunk(const Problem& p, const Job& job, const StreamLoops& loops);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

static_assert(fits_stack<(2 + 4) * stream_tile_bytes>, "the largest tile and its totals");
static_assert(stream_chunk_side * stream_chunk_side <= most_bytes_in_word, "one chunk must fit an accumulator");

class ChunkSchedule {
 public:
  /// `tile` has twice `stream_tile_bytes`, or once if that holds a pixel. `totals` has twice the size of the tile, or
  /// is null if no window can overfill the tile.
  ChunkSchedule(const Problem& p, const Job& job, const StreamLoops& loops, unsigned char* tile, void* totals)
      : tile_(tile), totals_(totals), p_(p), job_(job), loops_(loops), sweeps_(prefers_sweeps(p, loops)) {}

  /// Makes `pixels` neighbouring outputs whose windows are alike.
  NNPOOL_INLINE void reduce(const Cells& cells, Offset input, Offset output, Offset pixels) {
    const Span& all = job_.box.channels;
    const Footprint footprint = footprint_of(cells);
    const Offset rows = chunk_rows(cells.x.cells);
    if (sweeps_ || cells.z.cells > 1 || cells.y.cells > rows || cells.x.cells > chunk_taps()) {
      const Offset piece = piece_channels();
      for (Offset i = 0; i < pixels; ++i) {
        for (Offset left = length(all); left > 0; left -= piece) {
          const Offset first = all.end - larger(left, loops_.lanes);
          reduce_large(cells, input + i * p_.x.window_step + first, bounded(left, loops_.lanes, piece));
          finish(footprint, output + i * p_.x.output_step + first, 1);
        }
      }
      return;
    }
    // Each window is one chunk, so the tile has room for several.
    const Chunk chunk = {cells.y.cells, p_.y.tap_step, cells.x.cells, p_.x.tap_step, true};
    channels_ = length(all);
    spilled_ = false;
    const Offset bytes = round_up(channels_, loops_.lanes) * loops_.lane_bytes;
    for (Offset done = 0, count = 0; done < pixels; done += count) {
      for (count = 0; done + count < pixels && (count + 1) * bytes <= stream_tile_bytes; ++count) {
        const void* const from = cell(input + (done + count) * p_.x.window_step + all.begin);
        nan_ = loops_.add_chunk(from, channels_, chunk, tile_ + count * bytes) || nan_;
      }
      finish(footprint, output + done * p_.x.output_step + all.begin, count);
    }
  }

  bool saw_nan() const { return nan_; }

 private:
  /// The additions that a tile of float sums may take.
  Offset float_additions() const { return sweeps_ ? float_budget::tile_groups : float_budget::tile_chunks; }

  /// add_chunk is at its best where a pixel is one of its widest passes, unless the row comes from far away, or two
  /// while the row stays in the first-level cache. A sweep needs three vectors or more, or it waits for its own stores;
  /// two whole cache lines wait longer for memory. So does a max of whole lines beyond the first-level cache.
  static bool prefers_sweeps(const Problem& p, const StreamLoops& loops) {
    const Offset pass = loops.pass_channels;
    const Offset row_bytes = smaller(p.x.kernel, p.x.input) * p.channels * loops.element_bytes;
    const bool is_long = row_bytes > distant_row_bytes;
    if (loops.lanes * loops.element_bytes == cache_line_bytes) {
      if (is_long) return p.channels >= 2 * loops.lanes;
      if (loops.capacity == unlimited && p.channels == pass) return row_bytes > first_level_bytes;
    }
    const bool suits_passes = p.channels == pass || (p.channels == 2 * pass && row_bytes <= first_level_bytes);
    return (is_long || !suits_passes) && p.channels > (pass == 4 * loops.lanes ? 2 : 3) * loops.lanes;
  }

  /// The channels to take at once. Cutting a pixel breaks the streams, so one that is only a little wider than the tile
  /// is left whole.
  Offset piece_channels() const {
    const Offset all = length(job_.box.channels);
    const Offset tile = loops_.tile_channels;
    if (all <= tile + tile / 2) return all;
    return p_.taps > cached_window_pixels ? round_up(even_share(all, 2 * tile), cache_line_bytes) : tile;
  }

  /// The most taps in one row of a chunk, and the most rows of `taps` each.
  Offset chunk_taps() const { return loops_.inexact ? float_budget::chunk_taps : most_bytes_in_word; }
  Offset chunk_rows(std::int32_t taps) const {
    if (sweeps_ || taps > stream_chunk_side) return 1;
    return loops_.inexact ? float_budget::chunk_levels / float_budget::row_levels(taps) : stream_chunk_side;
  }

  const void* cell(Offset offset) const { return advanced(job_.input, offset, loops_.element_bytes); }

  void finish(const Footprint& footprint, Offset output, Offset pixels) {
    void* const to = advanced(job_.output, output, loops_.output_bytes);
    if (spilled_) {
      loops_.finish_totals(p_, footprint, totals_, channels_, to);
    } else {
      loops_.finish(p_, footprint, tile_, channels_, pixels, to);
    }
  }

  /// Reserves room in the tile for `taps` more cells, which cost a float sum `additions` levels. It spills the tile
  /// first if it must, and returns whether the tile is then empty.
  bool make_room(Offset taps, Offset additions) {
    const Offset capacity = loops_.inexact ? float_additions() : loops_.capacity;
    const Offset weight = loops_.inexact ? additions : taps;
    if (held_ > capacity - weight) spill();
    held_ += weight;
    return held_ == weight;
  }

  void spill() {
    NNPOOL_ASSERT(totals_ != nullptr);
    loops_.spill(tile_, channels_, !spilled_, totals_);
    spilled_ = true;
    held_ = 0;
  }

  /// Reduces one window of several chunks into the tile, or into the totals if it spills. Sweeps take the four equal
  /// quarters of each row, and add_chunk whatever they leave.
  NNPOOL_OUTLINE void reduce_large(const Cells& cells, Offset input, Offset channels) {
    const Offset columns = cells.x.cells;
    const Offset step = p_.x.tap_step;
    const Offset quarter = sweeps_ ? columns / 4 : 0;
    const Offset most_rows = chunk_rows(cells.x.cells);
    NNPOOL_ASSERT(channels <= (totals_ != nullptr ? 2 : 1) * loops_.tile_channels);
    channels_ = channels;
    held_ = 0;
    spilled_ = false;
    for (Offset slice = 0; slice < cells.z.cells; ++slice) {
      for (Offset row = 0, rows = 0; row < cells.y.cells; row += rows) {
        rows = smaller<Offset>(most_rows, cells.y.cells - row);
        const Offset first = input + slice * p_.z.tap_step + row * p_.y.tap_step;
        for (Offset column = 4 * quarter, taps = 0; column < columns; column += taps) {
          // Every chunk but the last is whole groups of four.
          taps = columns - column <= chunk_taps() ? columns - column : chunk_taps() & ~Offset{3};
          const Chunk chunk = {rows, p_.y.tap_step, taps, step, make_room(rows * taps, 1)};
          nan_ = loops_.add_chunk(cell(first + column * step), channels, chunk, tile_) || nan_;
        }
        for (Offset column = 0, pixels = 0; column < quarter; column += pixels) {
          pixels =
              smaller<Offset>(quarter - column, loops_.inexact ? float_additions() - 1 : most_bytes_in_word / 4 - 1);
          const Chunk chunk = {pixels, step, 4, quarter * step, make_room(4 * pixels, pixels)};
          // A pixel of one pass stays in registers under add_chunk. That costs one more level, to join the tile, for
          // which `pixels` leaves room.
          const auto loop = p_.channels == loops_.pass_channels ? loops_.add_chunk : loops_.sweep;
          nan_ = loop(cell(first + column * step), channels, chunk, tile_) || nan_;
        }
      }
    }
    if (spilled_) spill();
  }

  unsigned char* tile_;
  void* totals_;
  const Problem& p_;
  const Job& job_;
  const StreamLoops& loops_;
  bool sweeps_;
  /// The channels in the tile, and how full it is: in cells for integers, and in levels for floats.
  Offset channels_ = 0, held_ = 0;
  bool spilled_ = false, nan_ = false;
};

NNPOOL_OUTLINE inline bool schedule_chunks(const Problem& p, const Job& job, const StreamLoops& loops,
                                           unsigned char* tile, void* totals) {
  ChunkSchedule schedule(p, job, loops, tile, totals);
  for_each_stretch(p, job.box,
                   [&](const Cells& cells, Offset input, Offset output, Offset pixels)
                       NNPOOL_ALWAYS_INLINE { schedule.reduce(cells, input, output, pixels); });
  return schedule.saw_nan();
}

/// This and the next are out of line, so that narrow pixels with no need of totals leave the stack to their caller.
NNPOOL_OUTLINE inline bool schedule_small_chunks(const Problem& p, const Job& job, const StreamLoops& loops) {
  alignas(cache_line_bytes) Array<unsigned char, stream_tile_bytes> tile;
  return schedule_chunks(p, job, loops, tile, nullptr);
}

NNPOOL_OUTLINE inline bool schedule_large_chunks(const Problem& p, const Job& job, const StreamLoops& loops) {
  alignas(cache_line_bytes) Array<unsigned char, 2 * stream_tile_bytes> tile;
  alignas(cache_line_bytes) Array<unsigned char, 4 * stream_tile_bytes> totals;
  return schedule_chunks(p, job, loops, tile, totals);
}

/// Whether this is a global pool that one call of add_chunk takes whole, and so quickly that a schedule would show.
NNPOOL_INLINE bool is_one_chunk(const Problem& p, const StreamLoops& loops) {
  const bool is_crowded = p.x.tap_step * loops.element_bytes % crowded_pixel_bytes == 0;
  const Offset most_taps = is_crowded ? crowded_window_pixels : float_budget::chunk_taps;
  return p.taps <= most_taps && p.channels <= most_unscheduled_vectors * loops.lanes && is_one_line(p);
}

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool for_each_chunk(const Problem& p, const Job& job, const StreamLoops& loops) {
  if (!is_one_chunk(p, loops)) {
    const bool may_spill = loops.inexact || p.taps > loops.capacity;
    return may_spill || p.channels > loops.tile_channels ? schedule_large_chunks(p, job, loops)
                                                         : schedule_small_chunks(p, job, loops);
  }
  const Box& box = job.box;
  const Offset bytes = loops.element_bytes;
  const Chunk chunk = {1, 0, p.taps, p.x.tap_step, true};

  alignas(cache_line_bytes) Array<unsigned char, most_unscheduled_vectors * 2 * widest_vector_bytes> tile;
  bool nan = false;
  for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
    const void* const input = advanced(job.input, plane * p.input_plane_step + box.channels.begin, bytes);
    nan = loops.add_chunk(input, length(box.channels), chunk, tile) || nan;
    loops.finish(p, p.full_footprint, tile, length(box.channels), 1,
                 advanced(job.output, plane * p.output_plane_step + box.channels.begin, loops.output_bytes));
  }
  return nan;
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
