// Cuts sheets into the strips that strip.hpp walks down, and keeps their whole-vector loads and stores inside the
// tensors. A sheet is one slice of one dense, one-channel plane.
//
// A strip's loads may run on into the neighbouring rows. Where a row is narrower than a vector, or is taken across, so
// do its stores, which are made in ascending order, so each puts right what the one before spilled. Only at the two
// ends of the input and at the end of the box is there nothing to run into. Those few rows go through a copy.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/across_channels/tap_list_driver.hpp"
#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

/// One call of a loop: strips that share their masks and divisors, unless the loop goes across. Offsets and steps are
/// in elements.
struct Strips {
  const void* input;
  void* output;
  /// The offset of the first strip's first tap in input row 0, and that of its first output in `rows`. The origin is
  /// negative where that tap is padding at the very start of the input.
  Offset origin, target;
  /// The steps between input rows, between the slices of one window, and between output rows.
  Offset pitch, slice_step, output_pitch;
  /// The output rows to make.
  Span rows;
  /// The first strip's first output column, and the number of strips side by side.
  Offset x, count;
  /// The number of sheets, and the steps between them.
  Offset sheets, sheet_step, output_sheet_step;
  /// Unless they are 0, each row has a twin this far on in the input and in the output, which is made with it.
  Offset twin_input, twin_output;
  /// Holds the input address to prefetch next, which the loop moves on.
  std::uintptr_t* upcoming;
};

struct StripLoops {
  bool (*walk)(const Problem&, const Strips&);
  /// Takes whole sheets of a problem that packs_rows, and gives the same bits as `walk`. It may be null.
  void (*walk_packed)(const Problem&, const Strips&);
  /// Merges the slices of windows deeper than `slices`. It is null if the kernel takes no such windows.
  Visit<AlikeWindows> merge_slices;
  /// The window's side and its stride, and the number of slices that the loop loads from.
  Offset kernel, stride, slices;
  /// The outputs of a strip, and the elements that it loads from each row.
  Offset lanes, reach;
  Offset element_bytes, output_bytes;
  /// The size of the blocks of input that the strips cross together.
  Offset block_bytes;
  /// The fewest outputs that a row may have, and those that fill a quarter of the general kernel's transposed vector.
  Offset narrowest, quarter_vector;
  /// strip.hpp explains these.
  bool has_rows, has_twin_rows, sums_pairs, can_go_across;
};

inline namespace NNPOOL_KERNELS {

NNPOOL_INLINE bool pools_rows_alone(const Problem& p) { return p.y.kernel == 1 && p.y.stride == 1; }

/// Whether a vector holds two rows or more, which lie in the output as they do in the input.
NNPOOL_INLINE bool packs_rows(const Problem& p, const StripLoops& loops) {
  const auto keeps_shape = [&](const Axis& axis) {
    return axis.kernel == loops.kernel && axis.output == axis.input && axis.pad_begin == loops.kernel - 2;
  };
  return loops.walk_packed != nullptr && p.x.input <= loops.lanes / 2 && keeps_shape(p.x) && keeps_shape(p.y);
}

/// A single strip reads in order on its way down too, and there keeps the row that two windows share. The two loops add
/// in different orders, so the choice follows from the problem alone.
NNPOOL_INLINE bool goes_across(const Problem& p, const StripLoops& loops) {
  return loops.can_go_across && (p.x.output > loops.lanes || p.y.kernel == 1);
}

}  // namespace NNPOOL_KERNELS

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

/// The box's output slices, numbered on from one plane to the next.
NNPOOL_INLINE Span sheets_of(const Problem& p, const Box& box) {
  return {box.planes.begin * p.z.output + box.z.begin, (box.planes.end - 1) * p.z.output + box.z.end};
}

/// Runs the strips of one job.
class StripEdges {
 public:
  /// A strip loads a little over two vectors from a row. Three output rows read at most nine input rows.
  static constexpr Offset staged_pitch_bytes = 3 * widest_vector_bytes;
  static constexpr Offset staged_output_rows = 3;
  static constexpr Offset staged_bytes = 3 * staged_output_rows * staged_pitch_bytes;
  /// The copies of two input slices and of the output.
  static constexpr Offset buffer_bytes = 3 * staged_bytes;

  /// Loads may touch the first `readable` elements of `input`, and stores anything up to the end of the box.
  StripEdges(const Problem& problem, const Job& job, const StripLoops& loops, const void* input, Offset readable)
      : p_(problem),
        loops_(loops),
        goes_across_(goes_across(problem, loops)),
        input_end_(readable),
        output_end_(output_offset(problem, job.box.planes.end - 1, job.box.z.end - 1, job.box.y.end, 0)) {
    all_.input = input;
    all_.output = job.output;
    all_.pitch = problem.x.input;
    all_.slice_step = problem.z.tap_step;
    all_.output_pitch = problem.x.output;
    all_.output_sheet_step = problem.z.output_step;
    all_.upcoming = &upcoming_;
  }

  /// Makes `rows` of `count` output sheets, from sheet number `first` on. `input` is the offset of that sheet's input
  /// row 0.
  NNPOOL_OUTLINE void run(Offset first, Offset count, const Span& rows, Offset input, Offset sheet_step) {
    const Axis& x = p_.x;
    Strips& strips = all_;
    strips.sheets = count;
    strips.sheet_step = sheet_step;
    strips.rows = rows;
    const Offset output = first * strips.output_sheet_step + rows.begin * x.output;
    const Offset block_end = (count - 1) * sheet_step + end_row(rows.end - 1) * strips.pitch;
    upcoming_ = address_of(static_cast<const char*>(strips.input), (input + block_end) * loops_.element_bytes);
    for (Offset left = x.output; left > 0; left -= strips.count * loops_.lanes) {
      // The last strip overlaps the one before it.
      strips.x = larger<Offset>(x.output - larger(left, loops_.lanes), 0);
      // Interior strips have no padding, so one call takes them all.
      strips.count = strips.x >= x.interior_begin ? larger<Offset>((x.interior_end - strips.x) / loops_.lanes, 1) : 1;
      if (goes_across_) strips.count = (x.output - 1) / loops_.lanes + 1;
      strips.origin = input + strips.x * x.stride - x.pad_begin;
      strips.target = output + strips.x;
      if (length(rows) == p_.y.output && packs_rows(p_, loops_)) {
        run_packed(strips);
      } else {
        run_row_by_row(strips);
      }
    }
  }

  bool saw_nan() const { return nan_; }

  /// These two bound the input rows under output row y.
  Offset first_row(Offset y) const { return larger<Offset>(y * p_.y.stride - p_.y.pad_begin, 0); }
  Offset end_row(Offset y) const { return smaller(y * p_.y.stride - p_.y.pad_begin + p_.y.kernel, p_.y.input); }

 private:
  void walk(const Strips& strips) { nan_ = loops_.walk(p_, strips) || nan_; }

  NNPOOL_INLINE void run_row_by_row(const Strips& strips) {
    if (starts_inside(strips, strips.rows.begin) && ends_inside(strips, strips.sheets - 1, strips.rows.end - 1)) {
      walk_in_place(strips);
    } else {
      run_near_the_ends(strips);
    }
  }

  /// Packed loads start a row before a sheet, and both loads and stores may run a vector past its last row.
  NNPOOL_OUTLINE void run_packed(const Strips& strips) {
    const Offset first = strips.origin + p_.x.pad_begin;
    const Offset reach = p_.y.input * strips.pitch + loops_.lanes;
    const Offset begin = first < strips.pitch ? 1 : 0;
    Offset end = strips.sheets;
    while (end > begin && (first + (end - 1) * strips.sheet_step + reach > input_end_ ||
                           strips.target + (end - 1) * strips.output_sheet_step + reach > output_end_)) {
      --end;
    }
    if (begin > 0) run_row_by_row(some_sheets(strips, 0, begin));
    if (end > begin) loops_.walk_packed(p_, some_sheets(strips, begin, end - begin));
    if (end < strips.sheets) run_row_by_row(some_sheets(strips, end, strips.sheets - end));
  }

  /// Where rows fill only half a vector, the first half of the sheets, or of one sheet's rows, are twins of the second.
  /// A few are left between the halves, for the first half's stores to run into.
  NNPOOL_OUTLINE void walk_in_place(const Strips& strips) {
    if (!loops_.has_twin_rows || 2 * p_.x.output > loops_.lanes || pools_rows_alone(p_)) return walk(strips);
    const bool by_sheet = strips.sheets > 1;
    const Offset count = by_sheet ? strips.sheets : length(strips.rows);
    const Offset output_step = by_sheet ? strips.output_sheet_step : strips.output_pitch;
    const Offset half = (count - (loops_.lanes - 1) / output_step - 1) / 2;
    if (half * (by_sheet ? length(strips.rows) : 1) < least_twin_rows || !(by_sheet || is_all_interior(p_.y)))
      return walk(strips);
    const auto part = [&](Offset first, Offset size) {
      const Offset row = strips.rows.begin + first;
      return by_sheet ? some_sheets(strips, first, size) : some_rows(strips, row, row + size);
    };
    Strips twins = part(0, half);
    twins.twin_input = (count - half) * (by_sheet ? strips.sheet_step : p_.y.stride * strips.pitch);
    twins.twin_output = (count - half) * output_step;
    walk(twins);

    // The stores of those left between run on into the second half, which is finished.
    void* const second_half = advanced(all_.output, twins.target + twins.twin_output, loops_.output_bytes);
    const auto spilled_bytes = static_cast<std::size_t>((loops_.lanes - p_.x.output) * loops_.output_bytes);
    Array<char, widest_vector_bytes> kept;
    builtin::copy_bytes(kept, second_half, spilled_bytes);
    walk(part(half, count - 2 * half));
    builtin::copy_bytes(second_half, kept, spilled_bytes);
  }

  /// Whether the loads for output row y of the first sheet start inside the input. Going across loads no left padding.
  bool starts_inside(const Strips& s, Offset y) const { return s.origin + first_row(y) * s.pitch >= 0 || goes_across_; }

  /// Whether the loads for output row y of a sheet end inside the input, and its stores inside the box.
  bool ends_inside(const Strips& s, Offset sheet, Offset y) const {
    const Offset columns = (s.count - 1) * loops_.lanes;
    const Offset load =
        s.origin + sheet * s.sheet_step + (loops_.slices - 1) * s.slice_step + (end_row(y) - 1) * s.pitch;
    const Offset store = s.target + sheet * s.output_sheet_step + (y - s.rows.begin) * s.output_pitch;
    return load + columns * p_.x.stride + loops_.reach <= input_end_ && store + columns + loops_.lanes <= output_end_;
  }

  static Strips some_sheets(Strips s, Offset first, Offset count) {
    s.origin += first * s.sheet_step;
    s.target += first * s.output_sheet_step;
    s.sheets = count;
    return s;
  }

  static Strips some_rows(Strips s, Offset begin, Offset end) {
    s.target += (begin - s.rows.begin) * s.output_pitch;
    s.rows = {begin, end};
    return s;
  }

  Strips some_strips(Strips s, Offset first, Offset count) const {
    s.x += first * loops_.lanes;
    s.origin += first * loops_.lanes * p_.x.stride;
    s.target += first * loops_.lanes;
    s.count = count;
    return s;
  }

  /// Sets apart the sheets that reach outside, and walks the rest.
  NNPOOL_OUTLINE void run_near_the_ends(const Strips& strips) {
    const Offset begin = starts_inside(strips, strips.rows.begin) ? 0 : 1;
    Offset end = strips.sheets;
    while (end > begin && !ends_inside(strips, end - 1, strips.rows.end - 1)) --end;
    if (begin > 0) run_sheet_with_care(some_sheets(strips, 0, 1));
    if (end > begin) walk_in_place(some_sheets(strips, begin, end - begin));
    for (; end < strips.sheets; ++end) run_sheet_with_care(some_sheets(strips, end, 1));
  }

  /// Sets apart the rows of one sheet that reach outside, and walks the rest.
  NNPOOL_OUTLINE void run_sheet_with_care(const Strips& strips) {
    Offset begin = strips.rows.begin;
    Offset end = strips.rows.end;
    while (begin < end && !starts_inside(strips, begin)) ++begin;
    while (end > begin && !ends_inside(strips, 0, end - 1)) --end;
    run_staged(strips, strips.rows.begin, begin);
    if (end > begin) walk_in_place(some_rows(strips, begin, end));
    if (end == strips.rows.end) return;
    if (!goes_across_ || strips.count == 1) return run_staged(strips, end, strips.rows.end);
    // Only the last strip of a row runs on.
    walk(some_strips(some_rows(strips, end, strips.rows.end), 0, strips.count - 1));
    run_staged(some_strips(strips, strips.count - 1, 1), end, strips.rows.end);
  }

  /// Copies what a few output rows need into a buffer with room to spare, and copies their outputs back.
  NNPOOL_OUTLINE void run_staged(const Strips& strips, Offset begin, Offset end) {
    if (begin == end) return;
    alignas(widest_vector_bytes) Array<unsigned char, 2 * staged_bytes> input;
    alignas(widest_vector_bytes) Array<unsigned char, staged_bytes> output;
    const Offset bytes = loops_.element_bytes;
    const Offset output_bytes = loops_.output_bytes;
    // Narrow rows keep their pitch, and are copied together.
    const bool together = p_.x.output <= loops_.lanes && strips.pitch * bytes <= staged_pitch_bytes;
    const Offset pitch = together ? strips.pitch : staged_pitch_bytes / bytes;
    const Offset output_pitch = together ? strips.output_pitch : loops_.lanes;
    const Offset most_rows =
        staged_output_rows * staged_pitch_bytes / larger(pitch * bytes, output_pitch * output_bytes);
    for (Offset y = begin, rows = 0; y < end; y += rows) {
      rows = smaller(most_rows, end - y);
      const Offset top = first_row(y);
      const Offset height = end_row(y + rows - 1) - top;
      NNPOOL_ASSERT(((height - 1) * pitch + loops_.reach) * bytes <= staged_bytes);
      for (Offset column = 0; column < strips.count * loops_.lanes; column += loops_.lanes) {
        for (Offset slice = 0; slice < loops_.slices; ++slice) {
          const Offset from = strips.origin + column * p_.x.stride + slice * strips.slice_step + top * strips.pitch;
          for (Offset row = 0; row < (together ? 1 : height); ++row) {
            stage(input + slice * staged_bytes + row * pitch * bytes, from + row * strips.pitch,
                  (together ? (height - 1) * pitch : 0) + loops_.reach);
          }
        }
        Strips copy = {};
        copy.input = input;
        copy.output = output;
        copy.origin = -top * pitch;
        copy.pitch = pitch;
        copy.slice_step = staged_bytes / bytes;
        copy.output_pitch = output_pitch;
        copy.rows = {y, y + rows};
        copy.x = strips.x + column;
        copy.count = copy.sheets = 1;
        copy.upcoming = &upcoming_;
        walk(copy);
        const Offset target = strips.target + (y - strips.rows.begin) * strips.output_pitch + column;
        for (Offset row = 0; row < (together ? 1 : rows); ++row) {
          copy_elements(
              static_cast<unsigned char*>(advanced(all_.output, target + row * strips.output_pitch, output_bytes)),
              output + row * output_pitch * output_bytes,
              (together ? rows * output_pitch : smaller(loops_.lanes, p_.x.output - copy.x)) * output_bytes);
        }
      }
    }
  }

  /// Copies `count` elements of the input from offset `from` on, with zeros for those outside it.
  void stage(unsigned char* to, Offset from, Offset count) const {
    const Offset bytes = loops_.element_bytes;
    const Offset before = larger<Offset>(-from, 0);
    const Offset inside = smaller(count, input_end_ - from);
    if (inside - before < count) builtin::fill_bytes(to, 0, static_cast<std::size_t>(count * bytes));
    copy_elements(to + before * bytes, static_cast<const unsigned char*>(advanced(all_.input, from + before, bytes)),
                  (inside - before) * bytes);
  }

  const Problem& p_;
  const StripLoops& loops_;
  bool goes_across_;
  Strips all_ = {};
  Offset input_end_, output_end_;
  std::uintptr_t upcoming_ = 0;
  bool nan_ = false;
};

}  // namespace NNPOOL_KERNELS
#endif

}  // namespace nnpool::detail
