// Cuts a box into the rows of lines_direct.hpp. Their stores are made in ascending order, so each puts right what the
// one before it spilled. The few vectors that would pass the end of the input, or of the box, go through a copy.
#pragma once

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

inline constexpr int most_packed_taps = 4;

/// `count` rows of `vectors` vectors, each of which makes one or more whole pixels.
struct PackedRows {
  const Offset* taps;
  Offset count, vectors;
  Offset input_step, output_step, input_pitch, output_pitch;
  /// Whether a vector holds several windows with gaps between them.
  bool picks;
};

struct LinesDirectLoops {
  bool (*reduce)(const void* context, const PackedRows&, const void* input, void* output);
  const void* context;
  /// `step` is the output elements that a vector makes.
  Offset lanes, element_bytes, step;
  bool picks;
};

inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool for_each_packed_row(const Problem& p, const Job& job, const LinesDirectLoops& kernel);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

class PackedSchedule {
 public:
  NNPOOL_INLINE PackedSchedule(const Problem& p, const Job& job, const LinesDirectLoops& kernel)
      : job_(job),
        kernel_(kernel),
        taps_(p.taps),
        outputs_(length(job.box.x) * p.channels),
        input_end_(p.planes * p.input_plane_step),
        output_end_(output_offset(p, job.box.planes.end - 1, job.box.z.end - 1, job.box.y.end - 1, job.box.x.end)) {
    rows_.taps = p.plain_taps;
    rows_.output_step = kernel.step;
    rows_.input_step = kernel.step * smaller(p.x.stride, p.x.input);
    rows_.input_pitch = p.y.window_step;
    rows_.output_pitch = p.y.output_step;
    rows_.picks = kernel.picks;
    vectors_ = (outputs_ - 1) / kernel.step + 1;
  }

  NNPOOL_INLINE void reduce(Offset input, Offset output, Offset rows) {
    Offset safe = rows;
    while (safe > 0 &&
           !fits(input + (safe - 1) * rows_.input_pitch, output + (safe - 1) * rows_.output_pitch, vectors_))
      --safe;
    run(input, output, safe, vectors_);
    for (; safe < rows; ++safe) reduce_with_care(input + safe * rows_.input_pitch, output + safe * rows_.output_pitch);
  }

  bool saw_nan() const { return nan_; }

 private:
  NNPOOL_INLINE bool fits(Offset input, Offset output, Offset vectors) const {
    return input + (vectors - 1) * rows_.input_step + rows_.taps[taps_ - 1] <= input_end_ - kernel_.lanes &&
           output + (vectors - 1) * rows_.output_step <= output_end_ - kernel_.lanes;
  }

  NNPOOL_INLINE void run(Offset input, Offset output, Offset rows, Offset vectors) {
    rows_.count = rows;
    rows_.vectors = vectors;
    nan_ = kernel_.reduce(kernel_.context, rows_, advanced(job_.input, input, kernel_.element_bytes),
                          advanced(job_.output, output, kernel_.element_bytes)) ||
           nan_;
  }

  NNPOOL_INLINE void reduce_with_care(Offset input, Offset output) {
    const Offset bytes = kernel_.element_bytes;
    Offset safe = vectors_ - 1;
    while (safe > 0 && !fits(input, output, safe)) --safe;
    run(input, output, 1, safe);
    alignas(widest_vector_bytes) Array<unsigned char, most_packed_taps* widest_vector_bytes> cells = {};
    alignas(widest_vector_bytes) Array<unsigned char, widest_vector_bytes> results;
    const Offset pitch = kernel_.lanes;
    const Offset taps[] = {0, pitch, 2 * pitch, 3 * pitch};
    const PackedRows staged = {taps, 1, 1, 0, 0, 0, 0, rows_.picks};
    for (; safe < vectors_; ++safe) {
      for (Offset i = 0; i < taps_; ++i) {
        const Offset from = input + safe * rows_.input_step + rows_.taps[i];
        copy_elements(cells + i * pitch * bytes, static_cast<const unsigned char*>(advanced(job_.input, from, bytes)),
                      smaller(pitch, input_end_ - from) * bytes);
      }
      nan_ = kernel_.reduce(kernel_.context, staged, cells, results) || nan_;
      const Offset done = safe * rows_.output_step;
      copy_elements(static_cast<unsigned char*>(advanced(job_.output, output + done, bytes)), results,
                    smaller(rows_.output_step, outputs_ - done) * bytes);
    }
  }

  const Job& job_;
  const LinesDirectLoops& kernel_;
  PackedRows rows_;
  /// The window's taps; a row's output elements, and the vectors that make them.
  Offset taps_, outputs_, vectors_;
  Offset input_end_, output_end_;
  bool nan_ = false;
};

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool for_each_packed_row(const Problem& p, const Job& job, const LinesDirectLoops& kernel) {
  PackedSchedule schedule(p, job, kernel);
  for_each_plain_slice(p, job.box, [&](Offset input, Offset output) NNPOOL_ALWAYS_INLINE {
    schedule.reduce(input, output, length(job.box.y));
  });
  return schedule.saw_nan();
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
