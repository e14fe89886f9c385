// Takes strips of stride 2 a row at a time, from left to right. Windows of that stride share so little that reading
// memory in order is worth more than keeping a row for the next output.
//
// The window's rows are combined first. The last two taps of each window then lie side by side, and a third tap is the
// last of the window before:
//
//   cells     a0|a1 a2 b1 b2 c1 c2 ...      a0, a1 and a2 are the taps of the first output, and a2 is also b0.
//   evens        a1 b1 c1 ...
//   odds         a2 b2 c2 ...
//   shifted      a0 a2 b2 ...               The first lane comes from the strip before.
#pragma once

#include "nnpool/detail/kernels/along_rows/strip_rows.hpp"
#include "nnpool/detail/kernels/along_rows/strip_scales.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Windows are K wide, up to K high, and `Slices` deep.
template <class R, int K, int Slices>
class StripsAcross {
 public:
  NNPOOL_OUTLINE static bool run(const Problem& p, const Strips& strips) {
    const R reducer(p.arithmetic);
    const Offset count = strips.count;
    // These are by the Place of the strip, and then of the row.
    Array<typename R::Scale, places * places> scales;
    if constexpr (R::uses_counts) {
      strip_scales<R>(p, strips, count - 1, Slices, scales + last_place * places);
      if (count > 1) strip_scales<R>(p, strips, 0, Slices, scales + first_place * places);
      if (count > 2) strip_scales<R>(p, strips, 1, Slices, scales + middle_place * places);
    }
    const Offset first_tap = strips.x * 2 - p.x.pad_begin;
    const Offset last = (count - 1) * lanes;
    const Offset last_cells = p.x.input - first_tap - lead - 2 * last;
    const MaskOf<R> last_masks[] = {R::mask(0, last_cells), R::mask(0, last_cells - lanes)};
    const bool opens_on_cell = K == 3 && first_tap >= 0;
    const Offset row_step = p.y.stride * strips.pitch;
    const Offset output_pitch = strips.output_pitch;
    StripsAcross reader(strips);
    const T* input = static_cast<const T*>(strips.input) + (strips.origin + lead);
    auto* output = static_cast<OutputOf<R>*>(strips.output) + strips.target;
    Array<RowStretch, places> stretches;
    const RowStretch* const end = stretch_rows(p, strips, stretches);
    for (Offset sheets = strips.sheets; sheets > 0; --sheets) {
      auto* to = output;
      for (const RowStretch* stretch = stretches; stretch != end; ++stretch) {
        const T* row = input + stretch->input;
        const Offset height = stretch->height;
        const typename R::Scale* const scale = as_base(scales + stretch->place);
        for (Offset left = stretch->rows; left > 0; --left, row += row_step, to = as_base(to + output_pitch)) {
          Acc low, high, before = R::identity();
          if (opens_on_cell) {
            reader.template load<false>(row - 1, height, low, high);
            before = simd::spread_first(low);
          }
          Offset done = 0;
          NNPOOL_KEEP_ROLLED
          for (const auto* own = scale; done < last; done += lanes, own = scale + middle_place * places) {
            reader.load(as_base(row + 2 * done), height, low, high);
            reducer.store(to + done, finish(low, high, before), *own);
          }
          reader.load(as_base(row + 2 * last), height, low, high);
          if constexpr (K > 1) {
            low = R::keep(low, last_masks[0]);
            high = R::keep(high, last_masks[1]);
          }
          reducer.store(to + last, finish(low, high, before), scale[last_place * places]);
        }
      }
      input += strips.sheet_step;
      output += strips.output_sheet_step;
    }
    return reader.watch_.fired();
  }

 private:
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;
  /// The taps of a window that come before its pair.
  static constexpr Offset lead = K == 3 ? 1 : 0;

  NNPOOL_INLINE explicit StripsAcross(const Strips& strips) : pitch_(strips.pitch), slice_step_(strips.slice_step) {}

  /// Combines a vector down that many rows, in each slice. It does the same for the next vector if asked for `Both`.
  template <bool Both = true>
  NNPOOL_INLINE void load(const T* from, Offset rows, Acc& low, Acc& high) {
    NNPOOL_UNROLL
    for (int i = 0; i < K * Slices; ++i) {
      const int row = i / Slices;
      if (row > 0 && NNPOOL_RARELY(row == rows)) return;
      const T* const at = from + row * pitch_ + i % Slices * slice_step_;
      const Acc first = R::load(at);
      const Acc second = Both ? R::load(at + lanes) : first;
      if constexpr (K > 1) watch_.see(first, second);
      if (Both && sizeof(T) > 1 && row >= lead)
        simd::prefetch<2 * lanes * sizeof(T), 1>(address_of(at, prefetch_lead_bytes / sizeof(T)));
      low = i == 0 ? first : R::combine(low, first);
      high = i == 0 ? second : R::combine(high, second);
    }
  }

  /// `before` ends with the cell before `low`, and is left ending with the last of `high`.
  NNPOOL_INLINE static Acc finish(Acc low, Acc high, Acc& before) {
    if constexpr (K == 1) return simd::evens(low, high);
    if constexpr (K == 2) return combine_pairs<R>(low, high);
    const Acc odds = simd::odds(low, high);
    const Acc firsts = simd::shift_in(before, odds);
    before = odds;
    return R::combine(R::combine(simd::evens(low, high), odds), firsts);
  }

  Offset pitch_, slice_step_;
  NanWatch<R> watch_;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
