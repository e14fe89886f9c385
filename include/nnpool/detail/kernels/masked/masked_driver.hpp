// Drives masked global pooling. It reads the mask of a batch item, and hands the loops of masked.hpp lists of the cells
// that are kept, a chunk at a time. Each channel has one lane of a tile, in which its partial result waits.
//
//   mask      1 1 0 1 0 0 1
//   chunk     0 1   3     6      The offsets of whole pixels, or of vectors along a row.
//   tile      [a a a a][a a a a]
//
// In channels-first, the planes of a batch item stand for its channels. The way to read follows from the problem, and
// the chunks from the mask, so no result depends on the box.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/masked_call.hpp"
#include "nnpool/detail/kernels/common/traverse.hpp"
#include "nnpool/detail/ops/float_budget.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The channels that a tile holds, and the chunks that a tile of sums takes before it moves to totals in double.
inline constexpr Offset masked_tile_channels = 1536;
inline constexpr Offset masked_tile_chunks = 6;

/// Pixels that are kept. A loop adds each eight as a tree, and those that are left in at most seven more steps.
struct PixelChunk {
  static constexpr Offset capacity = 64;
  Offset count;
  Array<Offset, capacity> offsets;
};
static_assert(3 + masked_tile_chunks * PixelChunk::capacity / 8 + 7 <= float_budget::unfolded_levels);

/// Vectors along the rows of a plane. A loop adds the whole ones as trees of four, and the others one by one.
struct RunChunk {
  static constexpr Offset most_whole = 128, most_partial = 12;
  Offset whole_count, partial_count;
  Array<Offset, most_whole> whole;
  Array<Offset, most_partial> partial;
  /// For each partial vector, all ones in the lanes that are kept.
  alignas(widest_vector_bytes) Array<Array<unsigned char, widest_vector_bytes>, most_partial> kept;
};
static_assert(2 + RunChunk::most_whole / 4 + 3 + RunChunk::most_partial + float_budget::fold_levels +
                  masked_tile_chunks <=
              float_budget::unfolded_levels);

/// The channels of one batch item that are in the tile. A tile has one accumulator for each vector of them, and the
/// last overlaps the one before it.
struct MaskedChannels {
  const void* input;
  void* output;
  Offset count, input_step, output_step;
};

struct MaskedLoops {
  /// `lane_bytes` is the size of an accumulator's lane.
  Offset lanes, element_bytes, lane_bytes;
  void (*clear)(Offset channels, void* tile);
  /// The channels are neighbours, and fill a vector.
  void (*add_pixels)(const void* input, Offset channels, const PixelChunk&, void* tile);
  void (*add_runs)(const MaskedChannels&, const RunChunk&, void* tile);
  /// Adds a tile of sums to the totals, and leaves it cleared, or with the rounded totals if this is the `last` time.
  /// It is null for a max or a min.
  void (*spill)(Offset channels, bool first, bool last, void* tile, void* totals);
  /// `cells` is the number that the mask kept.
  void (*finish)(const Arithmetic&, const MaskedCall&, const MaskedChannels&, std::int32_t cells, void* tile);
};

/// Reduces the channels of one batch item.
class MaskedItem {
 public:
  MaskedItem(const Problem& p, const MaskedLoops& loops, const MaskedChannels& channels)
      : p_(p), loops_(loops), channels_(channels) {}

  NNPOOL_OUTLINE void reduce(const MaskedCall& call, const std::uint8_t* mask) {
    loops_.clear(channels_.count, tile_);
    if (p_.channels == 1 && p_.x.input_step == 1 && p_.x.input >= loops_.lanes) {
      list_runs(mask);
    } else {
      list_pixels(mask);
    }
    if (has_spilled_) loops_.spill(channels_.count, false, true, tile_, totals_);
    loops_.finish(p_.arithmetic, call, channels_, static_cast<std::int32_t>(cells_), tile_);
  }

 private:
  /// Calls visit(offset, mask) for each row of a plane.
  template <class Visitor>
  NNPOOL_INLINE void for_each_masked_row(const std::uint8_t* mask, const Visitor& visit) const {
    for (Offset z = 0; z < p_.z.input; ++z) {
      for (Offset y = 0; y < p_.y.input; ++y, mask += p_.x.input)
        visit(z * p_.z.input_step + y * p_.y.input_step, mask);
    }
  }

  void make_room() {
    if (loops_.spill == nullptr || chunks_++ < masked_tile_chunks) return;
    loops_.spill(channels_.count, !has_spilled_, false, tile_, totals_);
    has_spilled_ = true;
    chunks_ = 1;
  }

  NNPOOL_INLINE static std::uint64_t eight_bytes(const std::uint8_t* bytes) {
    std::uint64_t word = 0;
    builtin::copy_bytes(&word, bytes, sizeof word);
    return word;
  }

  /// Whether none of eight bytes is 0. Taking 1 from each sets a top bit that was clear only if one is.
  NNPOOL_INLINE static bool keeps_eight(const std::uint8_t* bytes) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    const std::uint64_t word = eight_bytes(bytes);
    return ((word - ones) & ~word & (ones << 7)) == 0;
  }

  /// Most masks are long runs of one kind, so it looks at eight bytes at a time.
  NNPOOL_OUTLINE void list_pixels(const std::uint8_t* mask) {
    PixelChunk chunk;
    Offset count = 0;
    const Offset step = p_.x.input_step;
    const Offset width = p_.x.input;
    const auto flush_if_full = [&]() NNPOOL_ALWAYS_INLINE {
      if (count < PixelChunk::capacity) return;
      add_pixels(chunk, count);
      count = 0;
    };
    for_each_masked_row(mask, [&](Offset row, const std::uint8_t* bytes) NNPOOL_ALWAYS_INLINE {
      for (Offset left = width; left > 0; left -= 8) {
        const Offset first = width - left;
        if (left >= 8 && eight_bytes(bytes + first) == 0) continue;
        Offset offset = row + first * step;
        if (left >= 8 && count + 8 <= PixelChunk::capacity && keeps_eight(bytes + first)) {
          NNPOOL_UNROLL
          for (int i = 0; i < 8; ++i, offset += step) chunk.offsets[count++] = offset;
          flush_if_full();
          continue;
        }
        for (Offset i = 0; i < smaller<Offset>(left, 8); ++i, offset += step) {
          chunk.offsets[count] = offset;
          count += bytes[first + i] != 0 ? 1 : 0;
          flush_if_full();
        }
      }
    });
    if (count > 0) add_pixels(chunk, count);
  }

  NNPOOL_OUTLINE void add_pixels(PixelChunk& chunk, Offset count) {
    make_room();
    cells_ += chunk.count = count;
    if (p_.channels > 1 && p_.channels >= loops_.lanes)
      return loops_.add_pixels(channels_.input, channels_.count, chunk, tile_);

    // Too few channels for a vector, or planes whose rows are no use, are first gathered into whole vectors.
    const Offset lanes = loops_.lanes;
    const Offset bytes = loops_.element_bytes;
    const Offset width = smaller(channels_.count, lanes);
    Array<char, PixelChunk::capacity * widest_vector_bytes> staged;
    builtin::fill_bytes(staged, 0, static_cast<std::size_t>(count * lanes * bytes));
    PixelChunk gathered;
    gathered.count = count;
    for (Offset i = 0; i < count; ++i) gathered.offsets[i] = i * lanes;
    for (Offset channel = 0; channel < channels_.count; channel += lanes) {
      const void* const first =
          advanced(channels_.input, smaller(channel, channels_.count - width) * channels_.input_step, bytes);
      (bytes == 4 ? gather<4> : gather<2>)(static_cast<const char*>(first), chunk, width, channels_.input_step, lanes,
                                           staged);
      loops_.add_pixels(staged, lanes, gathered, tile_ + channel * loops_.lane_bytes);
    }
  }

  /// Copies `width` channels, `step` apart, of each pixel to the start of its own `lanes` elements.
  template <Offset Bytes>
  static void gather(const char* first, const PixelChunk& chunk, Offset width, Offset step, Offset lanes, char* to) {
    for (Offset channel = 0; channel < width; ++channel) {
      const char* const from = first + channel * step * Bytes;
      for (Offset i = 0, count = chunk.count; i < count; ++i) {
        builtin::copy_bytes(to + (i * lanes + channel) * Bytes, from + chunk.offsets[i] * Bytes, Bytes);
      }
    }
  }

  /// The last vector of a row overlaps the one before it, and keeps only the cells that are new.
  NNPOOL_OUTLINE void list_runs(const std::uint8_t* mask) {
    RunChunk chunk;
    chunk.whole_count = chunk.partial_count = 0;
    const Offset lanes = loops_.lanes;
    const Offset width = p_.x.input;
    for_each_masked_row(mask, [&](Offset row, const std::uint8_t* bytes) NNPOOL_ALWAYS_INLINE {
      for (Offset left = width; left > 0; left -= lanes) {
        const Offset first = width - larger(left, lanes);
        Offset kept = 0;
        Offset x = width - left;
        for (; first + lanes - x >= 8 && keeps_eight(bytes + x); x += 8) kept += 8;
        for (; x < first + lanes; ++x) kept += bytes[x] != 0 ? 1 : 0;
        cells_ += kept;
        if (kept == lanes) {
          chunk.whole[chunk.whole_count++] = row + first;
        } else if (kept > 0) {
          mark_lanes(bytes + first, width - left - first, chunk.kept[chunk.partial_count]);
          chunk.partial[chunk.partial_count++] = row + first;
        }
        if (chunk.whole_count == RunChunk::most_whole || chunk.partial_count == RunChunk::most_partial) add_runs(chunk);
      }
    });
    if (chunk.whole_count + chunk.partial_count > 0) add_runs(chunk);
  }

  /// Sets all the bits of each lane, from lane `begin` on, whose byte of the mask is not 0.
  void mark_lanes(const std::uint8_t* bytes, Offset begin, unsigned char* kept) const {
    for (Offset lane = 0; lane < loops_.lanes; ++lane) {
      const std::int32_t bits = lane >= begin && bytes[lane] != 0 ? -1 : 0;
      unsigned char* const to = kept + lane * loops_.lane_bytes;
      loops_.lane_bytes == 4 ? builtin::copy_bytes(to, &bits, 4) : builtin::copy_bytes(to, &bits, 2);
    }
  }

  NNPOOL_OUTLINE void add_runs(RunChunk& chunk) {
    make_room();
    loops_.add_runs(channels_, chunk, tile_);
    chunk.whole_count = chunk.partial_count = 0;
  }

  alignas(cache_line_bytes) Array<unsigned char, masked_tile_channels * sizeof(float)> tile_;
  alignas(cache_line_bytes) Array<unsigned char, masked_tile_channels * sizeof(double)> totals_;
  const Problem& p_;
  const MaskedLoops& loops_;
  const MaskedChannels& channels_;
  Offset cells_ = 0, chunks_ = 0;
  bool has_spilled_ = false;
};
static_assert(fits_stack<sizeof(MaskedItem) + 2 * sizeof(PixelChunk) + PixelChunk::capacity * widest_vector_bytes>);

/// Cuts the box into the channels of single batch items, a tile of them at a time.
NNPOOL_OUTLINE inline void for_each_masked_item(const Problem& p, const Job& job, const MaskedCall& call,
                                                const MaskedLoops& loops) {
  const Box& box = job.box;
  const bool is_planar = p.channels == 1;
  const Offset input_step = is_planar ? p.input_plane_step : 1;
  const Offset output_step = is_planar ? call.output_plane_step : 1;
  for (Offset plane = box.planes.begin, planes = 0; plane < box.planes.end; plane += planes) {
    const Offset item = (job.first_plane + plane) / call.planes_per_item;
    planes = smaller(box.planes.end, (item + 1) * call.planes_per_item - job.first_plane) - plane;
    const Offset all = is_planar ? planes : length(box.channels);
    const Offset share = even_share(all, masked_tile_channels);
    for (Offset left = all; left > 0; left -= share) {
      // The last piece overlaps the one before it.
      const Offset first = box.channels.begin + all - larger(left, share);
      const MaskedChannels channels = {
          advanced(job.input, plane * p.input_plane_step + first * input_step, loops.element_bytes),
          advanced(job.output, plane * call.output_plane_step + first * output_step, call.output_bytes), share,
          input_step, output_step};
      MaskedItem(p, loops, channels).reduce(call, call.mask + item * p.taps);
    }
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
