// A loop of row_pair.hpp, for 3x3 windows with stride S. Two registers of channels walk along x, and keep the columns
// that neighbouring windows share. An output costs two loads at stride 1 and five at stride 2, where a list of taps
// takes nine.
//
//   column    x-2     x-1      x
//                  [ last ] [ fresh ]      The output is combine(last_two, fresh).
//           [   last_two  ]
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/kernels/across_channels/row_pair.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R, int S>
struct RowPairRegisters : RowPairBase<R, S> {
  static constexpr Name name = Name(R::op, "_rowpair_", square_window<3, S>, "_registers");
  using Rows = RowPairBase<R, S>;
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Scale = typename R::Scale;
  /// The accumulators that one output row has in flight, but for an odd last vector.
  static constexpr int full_width = 2 / R::registers;
  static constexpr Offset lanes = R::lanes;
  static constexpr int height = Rows::height;
  /// Taking two outputs a step saves a quarter of the horizontal work.
  static constexpr bool takes_pairs = S == 1 && !R::slow_finish;

  /// `General` adds prefetching, and the masks that keep padding out of a sum.
  template <bool General, int Width = full_width>
  static bool reduce(const Problem& p, const RowPair& pair, const void* input, void* output) {
    NNPOOL_ASSERT(pair.channels >= lanes);
    // One input column, reduced down its rows: `Width` accumulators for the upper output row, then as many for the
    // lower.
    using Column = Array<Acc, 2 * Width>;
    const auto join = [](Column& result, const Column& a, const Column& b) NNPOOL_ALWAYS_INLINE {
      NNPOOL_UNROLL
      for (int i = 0; i < 2 * Width; ++i) result[i] = R::combine(a[i], b[i]);
    };
    const auto copy = [](Column& to, const Column& from) NNPOOL_ALWAYS_INLINE {
      NNPOOL_UNROLL
      for (int i = 0; i < 2 * Width; ++i) to[i] = from[i];
    };
    // What one step of the walk stores.
    constexpr std::size_t step_bytes = 2 * Width * lanes * sizeof(T);
    const R reducer(p.arithmetic);
    Array<Offset, height> rows;
    NNPOOL_UNROLL
    for (int i = 0; i < height; ++i) rows[i] = i == 1 ? 0 : pair.rows[i];
    const Offset input_step = p.x.input_step;
    const Offset output_step = p.x.output_step;
    const Offset down = pair.down;
    const auto top_mask = Rows::mask(pair.has_top);
    const auto bottom_mask = Rows::mask(pair.has_bottom);
    const auto scale = [&](int row, Place place) NNPOOL_ALWAYS_INLINE -> const Scale& {
      return *static_cast<const Scale*>(pair.scales[row][place]);
    };
    // A plain loop sees only windows of nine cells, which cannot tie.
    const Scale nine = R::for_odd_divisor(scale(0, middle_place));
    typename Rows::HeldScale upper = General ? scale(0, middle_place) : nine;
    typename Rows::HeldScale lower = General ? scale(1, middle_place) : nine;
    const Offset unpadded = pair.pixels - (pair.has_left ? 0 : 1) - (pair.has_right ? 0 : 1);
    const bool prefetches = pair.prefetches;
    std::uintptr_t next_input = pair.next_input;
    std::uintptr_t next_output = pair.next_output;
    NanWatch<R> watch;
    for (Offset c = 0, last_vector = pair.channels - lanes; c < last_vector + lanes; c += Width * lanes) {
      const Offset first = smaller(c, last_vector);
      // The distance to the second vector. At the end of the channels the two may overlap.
      const Offset second = smaller(lanes, last_vector - first);
      const T* from = static_cast<const T*>(input) + first;
      auto* to = static_cast<OutputOf<R>*>(output) + first;
      // Reduces the column at `from`. Rows 1 to 2 * S are the ones to watch for NaN.
      const auto load = [&](Column& column) NNPOOL_ALWAYS_INLINE {
        NNPOOL_UNROLL
        for (int j = 0; j < Width; ++j) {
          const T* const base = as_base(from + j * second);
          Array<Loaded<R>, height> v;
          NNPOOL_UNROLL
          for (int i = 0; i < height; ++i) {
            v[i] = i > 0 && i <= 2 * S ? R::load(base + rows[i]) : Rows::load_unwatched(base + rows[i]);
          }
          watch_all<2 * S>(watch, v + 1);
          if constexpr (General && !R::idempotent) {
            v[0] = R::keep(v[0], top_mask);
            v[height - 1] = R::keep(v[height - 1], bottom_mask);
          }
          Rows::reduce_rows(v, column[j], column[Width + j]);
        }
      };
      const auto load_next = [&](Column& column) NNPOOL_ALWAYS_INLINE {
        from = as_base(from + input_step);
        load(column);
      };
      const auto emit = [&](const Column& result, const Scale& of_upper, const Scale& of_lower) NNPOOL_ALWAYS_INLINE {
        NNPOOL_UNROLL
        for (int i = 0; i < 2 * Width; ++i) {
          reducer.store(as_base(to + i / Width * down) + i % Width * second, result[i],
                        i < Width ? of_upper : of_lower);
        }
        if (General && NNPOOL_RARELY(prefetches)) {
          next_input = simd::prefetch<S * S * step_bytes>(next_input);
          next_output = simd::prefetch<step_bytes / sizeof(T) * sizeof(*to)>(next_output);
        } else {
          // The next walk will store just after this one.
          Rows::prepare_stores(to, down, Width * lanes);
        }
        to = as_base(to + output_step);
      };
      Column last, last_two, fresh, result;
      const auto take_middle = [&]() NNPOOL_ALWAYS_INLINE {
        load_next(fresh);
        join(last_two, last, fresh);
      };
      const auto move_on = [&]() NNPOOL_ALWAYS_INLINE {
        join(last_two, last, fresh);
        copy(last, fresh);
      };
      // The first window lacks its first column if that is padding, and is then complete after two.
      load(last);
      if (S == 1 || !pair.has_left) {
        take_middle();
        copy(last, fresh);
      }
      if (!pair.has_left) emit(last_two, scale(0, first_place), scale(1, first_place));
      NNPOOL_KEEP_ROLLED
      for (Offset left = unpadded; left > 0; --left) {
        if constexpr (S == 2) take_middle();
        load_next(fresh);
        join(result, last_two, fresh);
        emit(result, upper, lower);
        if constexpr (takes_pairs) {
          if (NNPOOL_RARELY(--left == 0)) {
            move_on();
            break;
          }
          // The next window is last, fresh and next. Joining the later two first also serves the window after it.
          Column next;
          load_next(next);
          join(last_two, fresh, next);
          join(result, last, last_two);
          emit(result, upper, lower);
          copy(last, next);
        } else {
          move_on();
        }
      }
      if (pair.has_right) continue;
      // The last window's third column is padding.
      if constexpr (S == 2) take_middle();
      emit(last_two, scale(0, last_place), scale(1, last_place));
    }
    return watch.fired();
  }

  static bool suits(const Problem& p) {
    return p.channels >= lanes && p.z.kernel == 1 && p.x.input >= 2 && suits_row_pairs(p, 3, S);
  }
  static bool pays(const Problem& p) {
    if (S == 1) return true;
    if (sizeof(T) > 1 && !has_long_pair_rows(p, lanes) && !(R::inexact && p.x.output >= least_walked_sums))
      return false;
    // A walk that evicts its own lines loses to a list of taps.
    const Offset pixel_bytes = p.x.input_step * Offset{sizeof(T)};
    return pixel_bytes < conflicting_pixel_bytes || pixel_bytes % crowded_pixel_bytes != 0;
  }
  static bool gains_by_width(const Problem& p) { return full_width > 1 || fills_pieces(p.channels, lanes); }

  static bool run(const Problem& p, const Job& job) noexcept {
    // Only these reducers are short enough of registers to gain from a second, plain loop.
    constexpr bool has_plain = (R::inexact && sizeof(T) == 4) || (R::registers == 2 && tier<T> == Tier::full);
    static constexpr RowPairLoops loops =
        row_pair_loops<R>(reduce<!has_plain>, reduce<true>, full_width > 1 ? reduce<true, 1> : nullptr);
    return run_row_pair_walks(p, job, loops);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
