// Channels-last, K x K with stride 1 for an odd K, and any short depth. Two vectors of channels at a time, one pass
// goes down the columns into a tile and another along its rows. Each loads a cell once, and neighbouring windows share
// their partial results in registers. drivers/separable.hpp cuts the tiles.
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

  /// Walks each of the pass's lines. load(first, second, v) fills four vectors from two cells, and emit(to, a, b, slot)
  /// takes one output, with its index in SeparableLoops's footprints. Taps are paired from the first on, so an
  /// output's order of additions depends only on whether its place in the line is even.
  template <class In, class Out, class Load, class Emit>
  NNPOOL_INLINE static void walk(const SeparablePass& pass, const In* input, Out* output, const Load& load,
                                 const Emit& emit) {
    // Padding is read as the first cell.
    Array<Offset, K - 1> opening;
    Array<MaskOf<R>, K / 2> masks;
    NNPOOL_UNROLL
    for (int tap = 0; tap < K - 1; ++tap) {
      opening[tap] = larger<Offset>(tap - pass.lead, 0) * pass.input_step;
      if (!R::idempotent && tap < K / 2) masks[tap] = R::mask(0, tap < pass.lead ? 0 : lanes);
    }
    const Offset whole = pass.outputs - pass.trail;
    for (Offset left = pass.lines; left > 0; --left, input += pass.line_input_step, output += pass.line_output_step) {
      // latest[2 * i + j] is the last i + 1 taps of vector j, combined.
      Array<Acc, 2 * (K - 1)> latest;
      Array<Acc, 4> v;
      const auto advance = [&](int j, Acc pair, bool first) NNPOOL_ALWAYS_INLINE {
        NNPOOL_UNROLL
        for (int i = 4 + j; i < 2 * (K - 1); i += 2) {
          if (!first) latest[i] = R::combine(latest[i - 4], pair);
        }
        latest[2 + j] = pair;
        latest[j] = v[2 + j];
      };
      const In* from = as_base(input);
      NNPOOL_UNROLL
      for (int tap = 0; tap < K - 1; tap += 2) {
        load(from + opening[tap], from + opening[tap + 1], v);
        NNPOOL_UNROLL
        for (int i = 0; i < 4; ++i) {
          if (!R::idempotent && tap + i / 2 < K / 2) v[i] = R::keep(v[i], masks[i / 2 % (K / 2)]);
        }
        NNPOOL_UNROLL
        for (int j = 0; j < 2; ++j) advance(j, R::combine(v[j], v[2 + j]), tap == 0);
      }
      from += opening[K - 2];
      Out* to = as_base(output);
      const auto put = [&](Acc a, Acc b, Offset slot) NNPOOL_ALWAYS_INLINE {
        emit(to, a, b, slot);
        to = as_base(to + pass.output_step);
      };
      constexpr int longest = 2 * (K - 2);
      Offset slot = 0;
      NNPOOL_KEEP_ROLLED
      for (Offset pairs = whole >> 1; pairs > 0; --pairs, slot = 2) {
        load(from + pass.input_step, from + 2 * pass.input_step, v);
        from = as_base(from + 2 * pass.input_step);
        put(R::combine(latest[longest], v[0]), R::combine(latest[longest + 1], v[1]), slot);
        const Acc pair[] = {R::combine(v[0], v[2]), R::combine(v[1], v[3])};
        put(R::combine(latest[longest - 2], pair[0]), R::combine(latest[longest - 1], pair[1]), slot + 1);
        NNPOOL_UNROLL
        for (int j = 0; j < 2; ++j) advance(j, pair[j], false);
      }
      if ((whole & 1) != 0) {
        load(from + pass.input_step, from + pass.input_step, v);
        put(R::combine(latest[longest], v[0]), R::combine(latest[longest + 1], v[1]), slot);
        NNPOOL_UNROLL
        for (int i = longest + 1; i >= K - 1; --i) latest[i] = R::combine(latest[i - 2], v[i % 2]);
      }
      NNPOOL_UNROLL
      for (int i = 0; i < K / 2; ++i) {
        if (i < pass.trail) put(latest[longest - 2 * i], latest[longest - 2 * i + 1], 4 + i);
      }
    }
  }

  static bool down(const SeparablePass& given, const void* input, void* tile) {
    const SeparablePass pass = given;
    NanWatch<R> watch;
    const auto load_slice = [&](const T* first, const T* second, Acc* v) NNPOOL_ALWAYS_INLINE {
      NNPOOL_UNROLL
      for (int i = 0; i < 4; ++i) v[i] = R::load(as_base(i < 2 ? first : second) + i % 2 * pass.second);
      watch_all<4>(watch, v);
    };
    walk(
        pass, static_cast<const T*>(input), static_cast<Lane*>(tile),
        [&](const T* first, const T* second, Acc* v) NNPOOL_ALWAYS_INLINE {
          load_slice(first, second, v);
          for (Offset more = has_depth ? pass.slices - 1 : 0; more > 0; --more) {
            Array<Acc, 4> deeper;
            load_slice(first += pass.slice_step, second += pass.slice_step, deeper);
            NNPOOL_UNROLL
            for (int i = 0; i < 4; ++i) v[i] = R::combine(v[i], deeper[i]);
          }
        },
        [](Lane* to, Acc a, Acc b, Offset) NNPOOL_ALWAYS_INLINE {
          simd::store(to, a);
          simd::store(to + lanes, b);
        });
    return watch.fired();
  }

  static void along(const Problem& p, const SeparablePass& given, const Footprint* footprints, const void* tile,
                    void* output) {
    SeparablePass pass = given;
    pass.input_step = 2 * lanes;
    const R reducer(p.arithmetic);
    Array<typename R::Scale, 4 + K / 2> scales;
    if constexpr (R::uses_counts) {
      NNPOOL_KEEP_ROLLED
      for (int i = 0; i < 4 + K / 2; ++i) scales[i] = reducer.scale(footprints[i]);
    }
    walk(
        pass, static_cast<const Lane*>(tile), static_cast<T*>(output),
        [](const Lane* first, const Lane* second, Acc* v) NNPOOL_ALWAYS_INLINE {
          NNPOOL_UNROLL
          for (int i = 0; i < 4; ++i) v[i] = simd::load<Acc>((i < 2 ? first : second) + i % 2 * lanes);
        },
        [&](T* to, Acc a, Acc b, Offset slot) NNPOOL_ALWAYS_INLINE {
          reducer.store(to, a, scales[slot]);
          reducer.store(to + pass.second, b, scales[slot]);
        });
  }

  static Granules granules(const Problem&) noexcept { return bands_of(2); }

  static bool suits(const Problem& p) {
    return p.channels >= lanes && p.z.kernel <= (has_depth ? most_separable_slices : 1) && suits_separable(p, K);
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    static constexpr SeparableLoops loops = {down, along, lanes, sizeof(T), sizeof(Acc), R::uses_counts};
    return for_each_separable_tile(p, job, loops);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
