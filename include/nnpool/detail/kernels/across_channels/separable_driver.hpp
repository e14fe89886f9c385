// Cuts a channels-last box into the tiles of separable.hpp. A tile is [output row][input column][two vectors of
// channels], and covers as much of a slice as the stack has room for.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/cache_use.hpp"
#include "nnpool/detail/kernels/common/traverse.hpp"
#include "nnpool/detail/simd/simd.hpp"

namespace nnpool::detail {

inline constexpr int most_separable_taps = 5;

/// Parallel lines of stride-1 windows, two vectors of channels deep. Steps are in elements.
///
///     lead |        cells        | trail
///      .  .  c  c  c  c  c  c  c   .  .
struct SeparablePass {
  /// The outputs of one line, and its taps as in the picture. Each tap of `trail` ends one window.
  Offset outputs, lead, cells, trail;
  /// The steps along a line.
  Offset input_step, output_step;
  /// The number of lines, and the steps from each to the next.
  Offset lines, line_input_step, line_output_step;
  /// The distance in the tensor from the first vector of channels to the second. It is less where they overlap.
  Offset second;
  /// The slices that the first pass combines into each cell, and the step between them.
  Offset slices, slice_step;
};

/// The outputs of a line have few different footprints, which are listed in this order. Outputs are made in pairs, so
/// there are two slots for the first pair and two for all later ones. Then comes one for each window that ends in
/// padding.
enum SeparableSlot { leading_slots = 0, middle_slots = 2, trailing_slots = 4 };

struct SeparableLoops {
  bool (*down)(const SeparablePass&, const void* input, void* tile);
  /// It takes a footprint for each SeparableSlot, and reads them only if `uses_counts`.
  void (*along)(const Problem&, const SeparablePass&, const Footprint*, const void* tile, void* output);
  Offset lanes, element_bytes, vector_bytes;
  bool uses_counts;
};

inline namespace NNPOOL_DRIVERS {

/// Whether the windows are `kernel` x `kernel` with stride 1, and have no more padding than a walk can take.
NNPOOL_DRIVER bool suits_separable(const Problem& p, Offset kernel);
/// Whether the walks keep clear of conflicts in the cache. If not, a kernel that reads whole pixels is quicker.
NNPOOL_DRIVER bool separable_pays(const Problem& p, Offset element_bytes);
NNPOOL_DRIVER bool for_each_separable_tile(const Problem& p, const Job& job, const SeparableLoops& loops);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

/// One rectangle of output rows and columns, and the memory for its tile.
class SeparableTile {
 public:
  /// The tile holds two vectors for each of these.
  static constexpr Offset pixels(Offset vector_bytes) {
    return separable_tile_bytes / (2 * larger<Offset>(vector_bytes, 32));
  }
  static_assert(fits_stack<separable_tile_bytes>);
  static_assert(separable_tile_bytes / (2 * widest_vector_bytes) >=
                    3 * (separable_tile_columns + most_separable_taps - 1),
                "a tile may need three rows");

  SeparableTile(const Problem& p, const Job& job, const SeparableLoops& loops, const Span& rows, const Span& columns)
      : p_(p),
        job_(job),
        loops_(loops),
        rows_(rows),
        columns_(columns),
        down_(pass_over(p.y, rows)),
        along_(pass_over(p.x, columns)) {
    NNPOOL_ASSERT(down_.outputs * along_.cells <= pixels(loops.vector_bytes));
    down_.lines = along_.cells;
    down_.line_input_step = p.x.input_step;
    down_.output_step = along_.line_input_step = along_.cells * 2 * loops.lanes;
    down_.line_output_step = 2 * loops.lanes;
    along_.line_output_step = p.y.output_step;
    down_.slice_step = p.z.tap_step;
    const Offset trailing = along_.outputs - along_.trail;
    // An output that stands for each SeparableSlot.
    const Offset slots[footprints] = {0, 1, 2, 2, trailing, trailing + 1};
    for (int i = 0; loops.uses_counts && i < footprints; ++i) {
      sides_[i] = taps_at(p.x, columns.begin + smaller(slots[i], along_.outputs - 1));
    }
  }

  /// Makes the rectangle in each of `slices`, for all the box's channels. Slices come innermost, so that the input
  /// slices which neighbouring windows share are still in cache.
  bool reduce(Offset plane, const Span& slices) {
    const Box& box = job_.box;
    const Offset lanes = loops_.lanes;
    const Offset last = box.channels.end - lanes;
    const Offset origin = plane * p_.input_plane_step + taps_at(p_.y, rows_.begin).first * p_.y.input_step +
                          taps_at(p_.x, columns_.begin).first * p_.x.input_step;
    for (Offset z = slices.begin; outgrows_caches(p_, loops_.element_bytes) && z < slices.end; ++z) {
      const Taps depth = taps_at(p_.z, z);
      const Offset newest = depth.first * p_.z.input_step + (depth.cells - 1) * p_.z.tap_step;
      prefetch_rows(job_.input, origin + newest, down_.cells, p_.y.input_step, along_.cells);
      prefetch_rows(job_.output, output_offset(p_, plane, z, rows_.begin, columns_.begin), down_.outputs,
                    p_.y.output_step, along_.outputs);
    }
    bool nan = false;
    for (Offset left = length(box.channels); left > 0; left -= 2 * lanes) {
      const Offset first = smaller(box.channels.end - left, last);
      down_.second = along_.second = smaller(lanes, last - first);
      for (Offset z = slices.begin; z < slices.end; ++z) {
        const Taps depth = taps_at(p_.z, z);
        down_.slices = depth.cells;
        const Offset input = origin + depth.first * p_.z.input_step + first;
        nan = loops_.down(down_, advanced(job_.input, input, loops_.element_bytes), tile_) || nan;
        empty_tile(depth, output_offset(p_, plane, z, 0, columns_.begin) + first);
      }
    }
    return nan;
  }

 private:
  static constexpr int footprints = trailing_slots + most_separable_taps / 2;

  static SeparablePass pass_over(const Axis& axis, const Span& outputs) {
    const Offset start = outputs.begin - axis.pad_begin;
    SeparablePass pass = {};
    pass.outputs = length(outputs);
    pass.lead = larger<Offset>(-start, 0);
    pass.trail = larger<Offset>(outputs.end - axis.input - axis.pad_begin + axis.kernel - 1, 0);
    pass.cells = pass.outputs + axis.kernel - 1 - pass.lead - pass.trail;
    pass.input_step = axis.input_step;
    pass.output_step = axis.output_step;
    return pass;
  }

  /// The passes jump from pixel to pixel, which main memory serves far more slowly than whole rows.
  NNPOOL_INLINE void prefetch_rows(const void* tensor, Offset first, Offset rows, Offset pitch, Offset count) const {
    const Offset bytes = loops_.element_bytes;
    for (Offset row = 0; row < rows; ++row) {
      std::uintptr_t next = address_of(static_cast<const char*>(tensor), (first + row * pitch) * bytes);
      for (Offset left = count * p_.channels * bytes; left > 0; left -= cache_line_bytes)
        next = simd::prefetch<cache_line_bytes>(next);
    }
  }

  /// Runs the second pass, once for each run of rows that have the same footprints.
  void empty_tile(const Taps& depth, Offset output) {
    const Offset line_bytes = along_.cells * 2 * loops_.vector_bytes;
    Array<Footprint, footprints> windows;
    for (Offset y = rows_.begin; y < rows_.end; y += along_.lines) {
      along_.lines = (loops_.uses_counts ? end_of_alike(p_.y, y, rows_.end) : rows_.end) - y;
      if (loops_.uses_counts) {
        const Taps height = taps_at(p_.y, y);
        for (int i = 0; i < footprints; ++i) windows[i] = footprint_of({depth, height, sides_[i]});
      }
      loops_.along(p_, along_, windows, tile_ + (y - rows_.begin) * line_bytes,
                   advanced(job_.output, output + y * p_.y.output_step, loops_.element_bytes));
    }
  }

  alignas(cache_line_bytes) Array<unsigned char, separable_tile_bytes> tile_;
  const Problem& p_;
  const Job& job_;
  const SeparableLoops& loops_;
  Span rows_, columns_;
  SeparablePass down_, along_;
  /// The window along x of each SeparableSlot.
  Array<Taps, footprints> sides_;
};

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_separable(const Problem& p, Offset kernel) {
  // No window has padding at both ends, or under more than half of its taps.
  const auto holds = [&](const Axis& axis) NNPOOL_ALWAYS_INLINE {
    return slides(axis) && axis.kernel == kernel && axis.input >= kernel - 1 && axis.pad_begin <= kernel / 2 &&
           axis.output - axis.pad_begin <= axis.input - kernel / 2;
  };
  return holds(p.y) && holds(p.x);
}

NNPOOL_DRIVER bool separable_pays(const Problem& p, Offset element_bytes) {
  if (p.x.input_step % (cache_set_span_bytes / 2 / element_bytes) != 0) return true;
  return !shares_one_set(p, element_bytes) && p.z.kernel == 1 && p.y.input * p.x.input <= most_conflicting_pixels;
}

NNPOOL_DRIVER bool for_each_separable_tile(const Problem& p, const Job& job, const SeparableLoops& loops) {
  const Box& box = job.box;
  // Tiles start on even rows, and on columns that the problem alone decides, as the order of additions requires.
  const Offset width = even_share(p.x.output, separable_tile_columns);
  const Offset columns = smaller(p.x.input, width + p.x.kernel - 1);
  const Offset height =
      2 * even_share(length(box.y) - length(box.y) / 2, SeparableTile::pixels(loops.vector_bytes) / 2 / columns);
  // A tile needs two outputs on each axis, so a single last one is done with the two before it.
  const auto piece = [](const Span& span, Offset left, Offset size) {
    return left == 1 ? Span{span.end - 3, span.end} : next_piece(span, left, size);
  };
  bool nan = false;
  for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
    for (Offset rows = length(box.y); rows > 0; rows -= height) {
      for (Offset left = p.x.output; left > 0; left -= width) {
        SeparableTile tile(p, job, loops, piece(box.y, rows, height), piece(box.x, left, width));
        for (Offset slices = length(box.z); slices > 0; slices -= separable_block_slices) {
          nan = tile.reduce(plane, next_piece(box.z, slices, separable_block_slices)) || nan;
        }
      }
    }
  }
  return nan;
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
