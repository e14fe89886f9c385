// Means of bytes over large windows of stride 1, in either layout. Integers may be subtracted again with no loss, so an
// output costs the same whatever the window's height and width.
//
//   sums[x]      = the cells of column x that the row's windows hold      Each row adds one cell and takes one away.
//   prefixes[x]  = sums[0] + ... + sums[x]                                These may wrap round.
//   output[y][x] = (prefixes[last tap] - prefixes[first tap - 1]) / divisor
//
// The lanes are neighbouring elements of a row, so each channel's prefixes lie a pixel apart. Cells lose their zero
// point as they are added, so padding adds nothing. The last vector of a row overlaps the one before it, so only cells
// are read and only the box's outputs written.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/along_rows/running_sums_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Sets prefixes[i] to sums[i] + prefixes[i - channels], in whole vectors up to the line's reach.
NNPOOL_OUTLINE inline void take_prefixes(const RunningLine& line, Offset channels, const simd::Scanner& given) {
  using I = simd::I32;
  constexpr Offset lanes = simd::lanes<I>;
  const simd::Scanner scanner = given;
  const std::int32_t* const sums = line.sums;
  std::int32_t* const prefixes = line.prefixes;
  const Offset reach = line.reach;
  I carry(0);
  if (channels >= lanes) {
    for (Offset i = 0; i < reach; i += lanes)
      simd::store(prefixes + i, simd::load<I>(sums + i) + simd::load<I>(prefixes + larger(i - channels, -lanes)));
  } else if ((channels & (channels - 1)) == 0) {
    // A lane keeps its channel from one vector to the next, so the carry need not wait for a shuffle.
    for (Offset i = 0; i < reach; i += lanes) {
      const I within = scanner.sums_within(simd::load<I>(sums + i));
      simd::store(prefixes + i, within + carry);
      carry = carry + scanner.carry_from(within);
    }
  } else {
    for (Offset i = 0; i < reach; i += lanes) {
      const I whole = scanner.sums_within(simd::load<I>(sums + i)) + carry;
      simd::store(prefixes + i, whole);
      carry = scanner.carry_from(whole);
    }
  }
}

/// Sets line.counts to the taps along x that count toward each output's divisor.
NNPOOL_OUTLINE inline void count_taps(const Problem& p, const RunningLine& line) {
  using I = simd::I32;
  using F = simd::F32;
  const auto splat = [](Offset number) NNPOOL_ALWAYS_INLINE { return I(static_cast<std::int32_t>(number)); };
  const I kernel = splat(p.x.kernel);
  const I lead = splat(line.lead);
  const I first = splat(line.counted.begin);
  const I end = splat(line.counted.end);
  // An element lies less than half a pixel from the middle of its own, so rounding finds that pixel.
  const F from_middle = simd::to_float(simd::lane_numbers<I>()) - F(static_cast<float>(p.channels - 1) / 2);
  const F per_element(1.0F / static_cast<float>(p.channels));
  std::int16_t* const counts = line.counts;
  for (Offset i = 0, outputs = line.outputs; i < outputs; i += simd::lanes<I>) {
    const I start = simd::nearest_int((F(static_cast<float>(i)) + from_middle) * per_element) - lead;
    simd::store(counts + i, simd::min(start + kernel, end) - simd::max(start, first));
  }
}

/// `R` is IntSum32. The problem must have Rounding::quotient.
template <class R>
struct RunningSums : Divisible {
  static constexpr Name name = Name(R::op, "_running_sums");
  using T = typename R::Element;
  using I = simd::I32;
  using F = simd::F32;
  static constexpr Offset lanes = R::lanes;

  /// Sets sums[i] to moved(i), which may read it.
  template <class Moved>
  NNPOOL_INLINE static void update(std::int32_t* sums, Offset count, const Moved& moved) {
    // The last vector overlaps another, so it is read before that is changed.
    const I last = moved(count - lanes);
    for (Offset i = 0; i < count - lanes; i += lanes) simd::store(sums + i, moved(i));
    simd::store(sums + count - lanes, last);
  }

  /// Makes the sums hold the input rows `wanted`, where they held the rows `held`.
  NNPOOL_INLINE static void move_down(const Problem& p, const RunningLine& line, const T* slice, Span held,
                                      const Span& wanted) {
    std::int32_t* const sums = line.sums;
    const Offset count = line.cells;
    const I zero(p.arithmetic.requantization.input_zero);
    while (held.begin < wanted.begin || held.end < wanted.end) {
      const T* const leaving = held.begin < wanted.begin ? slice + held.begin++ * p.y.input_step : nullptr;
      const T* const joining = held.end < wanted.end ? slice + held.end++ * p.y.input_step : nullptr;
      const auto sum = [&](Offset i) NNPOOL_ALWAYS_INLINE { return simd::load<I>(sums + i); };
      if (leaving == nullptr) {
        update(sums, count, [&](Offset i) NNPOOL_ALWAYS_INLINE { return sum(i) + R::load(joining + i) - zero; });
      } else if (joining == nullptr) {
        update(sums, count, [&](Offset i) NNPOOL_ALWAYS_INLINE { return sum(i) - R::load(leaving + i) + zero; });
      } else {
        update(sums, count,
               [&](Offset i) NNPOOL_ALWAYS_INLINE { return sum(i) + R::load(joining + i) - R::load(leaving + i); });
      }
    }
  }

  /// Makes one row of outputs, whose windows count `counted` taps for each along x.
  NNPOOL_INLINE static void finish_row(const Problem& p, const RunningLine& line, std::int32_t counted, T* output) {
    const Clamp<I> clamp(p.arithmetic);
    const I output_zero(p.arithmetic.requantization.output_zero);
    const F rows(static_cast<float>(counted));
    const std::int32_t* const prefixes = line.prefixes;
    const std::int32_t* const lasts = prefixes + (p.x.kernel - 1 - line.lead) * p.channels;
    const std::int16_t* const counts = line.counts;
    const Offset to_before = -(line.lead + 1) * p.channels;
    for_each_vector<lanes>(0, line.outputs - lanes, [&](Offset i) NNPOOL_ALWAYS_INLINE {
      const I sums = simd::load<I>(lasts + i) - simd::load<I>(prefixes + larger(i + to_before, -lanes));
      const F means = simd::divide(simd::to_float(sums), simd::to_float(simd::load<I>(counts + i)) * rows);
      simd::store(output + i, clamp(simd::nearest_int(means) + output_zero));
    });
  }

  static bool reduce(const Problem& p, const Job& job, const RunningLine& line) {
    const simd::Scanner scanner(p.channels);
    if (line.has_new_columns) count_taps(p, line);
    const T* const input = static_cast<const T*>(job.input) + line.input;
    T* output = static_cast<T*>(job.output) + line.output;
    Span held = {};
    for (Offset y = job.box.y.begin; y < job.box.y.end; ++y, output += p.y.output_step) {
      const Taps height = undilated_taps(p.y, y);
      const Span rows = {height.first, height.first + height.cells};
      if (y == job.box.y.begin || line.sums == line.prefixes) {
        held = {rows.begin, rows.begin};
        for (Offset i = 0; i < line.reach; i += lanes) simd::store(line.sums + i, simd::in_register(I(0)));
      }
      for (Offset slice = 0; slice < line.depth.cells; ++slice)
        move_down(p, line, input + slice * p.z.tap_step, held, rows);
      held = rows;
      take_prefixes(line, p.channels, scanner);
      finish_row(p, line, line.depth.counted * height.counted, output);
    }
    simd::release_registers();
    return false;
  }

  static Granules granules(const Problem& p, Notes&) noexcept { return running_granules(p); }
  static bool suits(const Problem& p) { return suits_running_sums(p, lanes); }
  static bool pays(const Problem& p) { return holds_twins_here || running_sums_pay(p, lanes); }
  static bool gains_by_width(const Problem& p) { return !waits_for_prefixes(p, lanes); }
  static bool run(const Problem& p, const Job& job) noexcept { return for_each_running_line(p, job, reduce); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
