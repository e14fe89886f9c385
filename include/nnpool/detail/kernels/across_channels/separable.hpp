// Channels-last K x K windows with stride 1, for K of 3 or 5, one axis at a time. A 3x3 window may also be a few slices
// deep.
//
//   tile[y][x][c]   = combine over slices, and i < K, of input[slice][y + i - top][x][c]
//   output[y][x][c] = finish(combine over j < K of tile[y][x + j - left][c])
//
// The lanes are neighbouring channels of one pixel, and two vectors of them are taken at once. Both passes are the same
// walk along a line, which loads each cell once and keeps in registers what neighbouring windows share.
//
//     input            tile            output
//   | | | | | |
//   | | | | | |     - - - - - ->      o o o o       The first pass walks down each column.
//   | | | | | |     - - - - - ->      o o o o       The second walks along each row of the tile.
//   v v v v v v
//
// Only cells are read, and only the box's outputs written. Padding is masked in a sum, and never stored in the tile.
#pragma once

#include "nnpool/detail/kernels/across_channels/separable_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R, int K>
struct Separable : Divisible {
  static constexpr Name name = Name(R::op, "_separable_", square_window<K, 1>);
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Lane = simd::LaneOf<Acc>;
  static constexpr Offset lanes = R::lanes;
  static constexpr bool has_depth = K == 3;
  static_assert(K == 3 || K == most_separable_taps);

  /// One cell or output: a vector of channels, and the next.
  using Pixel = Array<Acc, 2>;

  /// What a walk remembers. `of_last[n]` is its last n + 1 taps, combined.
  struct Suffixes {
    Array<Pixel, K - 1> of_last;

    /// Takes in two more taps: `pair` is both of them combined, and `later` the second alone. Suffixes that would
    /// reach back before the line are left unset if this is the `first` pair.
    NNPOOL_INLINE void take_two(int j, Acc pair, Acc later, bool first) {
      NNPOOL_UNROLL
      for (int n = 2; n < K - 1; ++n) {
        if (!first) of_last[n][j] = R::combine(of_last[n - 2][j], pair);
      }
      of_last[1][j] = pair;
      of_last[0][j] = later;
    }

    /// Takes in the last tap of a line. Only the suffixes that a window at the end can have are kept up.
    NNPOOL_INLINE void take_last(const Pixel& cell) {
      NNPOOL_UNROLL
      for (int n = K - 2; n >= K / 2; --n) {
        of_last[n][1] = R::combine(of_last[n - 1][1], cell[1]);
        of_last[n][0] = R::combine(of_last[n - 1][0], cell[0]);
      }
    }
  };

  /// Walks each of the pass's lines. load(first, second, cells) reads two cells, and emit(to, a, b, slot) takes the two
  /// vectors of one output, with its SeparableSlot. Taps are paired from the first on, so an output's order of
  /// additions depends only on whether its place in the line is even.
  template <class In, class Out, class Load, class Emit>
  NNPOOL_INLINE static void walk(const SeparablePass& pass, const In* input, Out* output, const Load& load,
                                 const Emit& emit) {
    NNPOOL_ASSERT(pass.lead <= K / 2 && pass.trail <= K / 2 && pass.lead + pass.cells >= K - 1);
    // The first K - 1 taps, of which those in the padding are read as the first cell.
    Array<Offset, K - 1> opening;
    Array<MaskOf<R>, K / 2> masks;
    NNPOOL_UNROLL
    for (int tap = 0; tap < K - 1; ++tap) {
      opening[tap] = larger<Offset>(tap - pass.lead, 0) * pass.input_step;
      if (!R::idempotent && tap < K / 2) masks[tap] = R::mask(0, tap < pass.lead ? 0 : lanes);
    }
    // Each of these outputs ends on a new cell.
    const Offset ending_on_cells = pass.outputs - pass.trail;
    for (Offset left = pass.lines; left > 0; --left, input += pass.line_input_step, output += pass.line_output_step) {
      Suffixes suffixes;
      const Pixel& all_but_one = suffixes.of_last[K - 2];
      const Pixel& all_but_two = suffixes.of_last[K - 3];
      Array<Pixel, 2> cells;
      const In* from = as_base(input);
      NNPOOL_UNROLL
      for (int tap = 0; tap < K - 1; tap += 2) {
        load(from + opening[tap], from + opening[tap + 1], cells);
        if (!R::idempotent && tap == 0) {
          NNPOOL_UNROLL
          for (int i = 0; i < K / 2; ++i) {
            cells[i][0] = R::keep(cells[i][0], masks[i]);
            cells[i][1] = R::keep(cells[i][1], masks[i]);
          }
        }
        NNPOOL_UNROLL
        for (int j = 0; j < 2; ++j) suffixes.take_two(j, R::combine(cells[0][j], cells[1][j]), cells[1][j], tap == 0);
      }
      from += opening[K - 2];
      Out* to = as_base(output);
      const auto put = [&](Acc a, Acc b, Offset slot) NNPOOL_ALWAYS_INLINE {
        emit(to, a, b, slot);
        to = as_base(to + pass.output_step);
      };
      Offset slot = leading_slots;
      NNPOOL_KEEP_ROLLED
      for (Offset pairs = ending_on_cells >> 1; pairs > 0; --pairs, slot = middle_slots) {
        load(from + pass.input_step, from + 2 * pass.input_step, cells);
        from = as_base(from + 2 * pass.input_step);
        put(R::combine(all_but_one[0], cells[0][0]), R::combine(all_but_one[1], cells[0][1]), slot);
        const Pixel pair = {R::combine(cells[0][0], cells[1][0]), R::combine(cells[0][1], cells[1][1])};
        put(R::combine(all_but_two[0], pair[0]), R::combine(all_but_two[1], pair[1]), slot + 1);
        NNPOOL_UNROLL
        for (int j = 0; j < 2; ++j) suffixes.take_two(j, pair[j], cells[1][j], false);
      }
      if ((ending_on_cells & 1) != 0) {
        load(from + pass.input_step, from + pass.input_step, cells);
        put(R::combine(all_but_one[0], cells[0][0]), R::combine(all_but_one[1], cells[0][1]), slot);
        suffixes.take_last(cells[0]);
      }
      // The windows that end in padding are ever shorter suffixes of the line.
      NNPOOL_UNROLL
      for (int i = 0; i < K / 2; ++i) {
        const Pixel& window = suffixes.of_last[K - 2 - i];
        if (i < pass.trail) put(window[0], window[1], trailing_slots + i);
      }
    }
  }

  /// The first pass, from the input into the tile.
  static bool down(const SeparablePass& given, const void* input, void* tile) {
    const SeparablePass pass = given;
    NanWatch<R> watch;
    const auto load_slice = [&](const T* first, const T* second, Pixel* cells) NNPOOL_ALWAYS_INLINE {
      const Acc v[] = {R::load(as_base(first)), R::load(as_base(first) + pass.second), R::load(as_base(second)),
                       R::load(as_base(second) + pass.second)};
      watch_all<4>(watch, v);
      cells[0][0] = v[0];
      cells[0][1] = v[1];
      cells[1][0] = v[2];
      cells[1][1] = v[3];
    };
    walk(
        pass, static_cast<const T*>(input), static_cast<Lane*>(tile),
        [&](const T* first, const T* second, Pixel* cells) NNPOOL_ALWAYS_INLINE {
          load_slice(first, second, cells);
          for (Offset more = has_depth ? pass.slices - 1 : 0; more > 0; --more) {
            Array<Pixel, 2> deeper;
            load_slice(first += pass.slice_step, second += pass.slice_step, deeper);
            NNPOOL_UNROLL
            for (int i = 0; i < 2; ++i) {
              cells[i][0] = R::combine(cells[i][0], deeper[i][0]);
              cells[i][1] = R::combine(cells[i][1], deeper[i][1]);
            }
          }
        },
        [](Lane* to, Acc a, Acc b, Offset) NNPOOL_ALWAYS_INLINE {
          simd::store(to, a);
          simd::store(to + lanes, b);
        });
    return watch.fired();
  }

  /// The second pass, from the tile into the output.
  static void along(const Problem& p, const SeparablePass& given, const Footprint* footprints, const void* tile,
                    void* output) {
    SeparablePass pass = given;
    pass.input_step = 2 * lanes;
    const R reducer(p.arithmetic);
    Array<typename R::Scale, trailing_slots + K / 2> scales;
    if constexpr (R::uses_counts) {
      NNPOOL_KEEP_ROLLED
      for (int i = 0; i < trailing_slots + K / 2; ++i) scales[i] = reducer.scale(footprints[i]);
    }
    walk(
        pass, static_cast<const Lane*>(tile), static_cast<T*>(output),
        [](const Lane* first, const Lane* second, Pixel* cells) NNPOOL_ALWAYS_INLINE {
          cells[0][0] = simd::load<Acc>(first);
          cells[0][1] = simd::load<Acc>(first + lanes);
          cells[1][0] = simd::load<Acc>(second);
          cells[1][1] = simd::load<Acc>(second + lanes);
        },
        [&](T* to, Acc a, Acc b, Offset slot) NNPOOL_ALWAYS_INLINE {
          reducer.store(to, a, scales[slot]);
          reducer.store(to + pass.second, b, scales[slot]);
        });
  }

  static Granules granules(const Problem&, Notes&) noexcept { return bands_of(2); }

  static bool suits(const Problem& p) {
    return p.channels >= lanes && p.z.kernel <= (has_depth ? most_separable_slices : 1) && suits_separable(p, K);
  }
  static bool pays(const Problem& p) { return separable_pays(p, sizeof(T)); }
  static bool gains_by_width(const Problem& p) { return fills_pieces(p.channels, 2 * lanes); }

  static bool run(const Problem& p, const Job& job) noexcept {
    static constexpr SeparableLoops loops = {down, along, lanes, sizeof(T), sizeof(Acc), R::uses_counts};
    return for_each_separable_tile(p, job, loops);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
