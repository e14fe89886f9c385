// Channels-last windows of floats, on pixels that fit the vector registers. Each input row is read from end to end, in
// the order of its addresses, which is how the second-level cache serves it fastest.
//
//   input row 0    [a a a][b b b][c c c]     output = a, b, c
//   input row 1    [a a a][b b b][c c c]     output = combine(output, this row's a, b, c)
//   input row 2    [a a a][b b b][c c c]     The last row also finishes them.
//
// There is no tile: partial results wait in the output. Only cells are read, and only the box's outputs written. The
// channels go in pairs of vectors, and the last pair overlaps the one before it.
#pragma once

#include <type_traits>
#include <utility>

#include "nnpool/detail/kernels/across_channels/in_order_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Each width of pixel has a loop, which only the commonest type repays. Narrower vectors would hold too few channels.
template <class R>
inline constexpr bool reads_in_order = std::is_same_v<typename R::Element, float>&& simd::vector_bytes >= 32;

inline constexpr Witness in_order_witness = nhwc(48, 48, 48).window(4, 4);

template <class R>
struct InOrder : Divisible {
  static constexpr Name name = Name(R::op, "_inorder");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;
  /// Only the widest vectors have 32 registers.
  static constexpr int most_pairs = simd::vector_bytes == widest_vector_bytes ? 8 : 6;
  static_assert(R::stores_partials);

  template <int Pairs>
  static bool reduce(const Problem& p, const Job& job, const RowOfWindows& given) {
    NNPOOL_ASSERT(length(job.box.channels) == p.channels);
    const RowOfWindows row = given;
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(row.footprint);
    const Offset last = p.channels - 2 * lanes;
    const Offset tap_step = p.x.tap_step;
    const Offset window_step = p.x.window_step;
    const Offset output_step = p.x.output_step;
    const T* window = static_cast<const T*>(job.input) + row.input;
    T* to = static_cast<T*>(job.output) + row.output;
    NanWatch<R> watch;
    Array<Array<Acc, 2>, Pairs> pixel;
    // Calls visit(pair of accumulators, its first channel).
    const auto for_each_pair = [&](const auto& visit) NNPOOL_ALWAYS_INLINE {
      NNPOOL_UNROLL
      for (int i = 0; i < Pairs; ++i) visit(pixel[i], i < Pairs - 1 ? 2 * i * lanes : last);
    };
    for (Offset left = row.count; left > 0; --left, window += window_step, to = as_base(to + output_step)) {
      // The first cell goes through the same loads as the rest, since a prefetcher follows each load's own stride.
      for_each_pair([](Acc* pair, Offset) NNPOOL_ALWAYS_INLINE { pair[0] = pair[1] = R::identity(); });
      const T* from = window;
      NNPOOL_KEEP_ROLLED
      for (Offset cells = row.cells; cells > 0; --cells, from = as_base(from + tap_step)) {
        for_each_pair([&](Acc* pair, Offset c) NNPOOL_ALWAYS_INLINE {
          const Acc a = R::load(from + c);
          const Acc b = R::load(from + c + lanes);
          watch.see(a, b);
          pair[0] = R::combine(pair[0], a);
          pair[1] = R::combine(pair[1], b);
        });
      }
      if (!row.is_first) {
        for_each_pair([&](Acc* pair, Offset c) NNPOOL_ALWAYS_INLINE {
          pair[0] = R::combine(pair[0], simd::load<Acc>(to + c));
          pair[1] = R::combine(pair[1], simd::load<Acc>(to + c + lanes));
        });
      }
      if (row.is_last) {
        for_each_pair([&](const Acc* pair, Offset c) NNPOOL_ALWAYS_INLINE {
          reducer.store(to + c, pair[0], scale);
          reducer.store(to + c + lanes, pair[1], scale);
        });
      } else {
        for_each_pair([&](const Acc* pair, Offset c) NNPOOL_ALWAYS_INLINE {
          simd::store(to + c, pair[0]);
          simd::store(to + c + lanes, pair[1]);
        });
      }
    }
    return watch.fired();
  }

  template <int... Fewer>
  NNPOOL_INLINE static Visit<RowOfWindows> loop_for(Offset channels, std::integer_sequence<int, Fewer...>) {
    static constexpr Visit<RowOfWindows> loops[] = {reduce<Fewer + 1>...};
    return loops[(channels - 1) / (2 * lanes)];
  }

  static Granules granules(const Problem&, Notes&) noexcept { return {1, 1, 1, 1, uncut}; }

  static bool suits(const Problem& p) {
    return p.channels >= 2 * lanes && p.channels <= 2 * most_pairs * lanes &&
           p.z.kernel * p.y.kernel <= R::capacity - p.x.kernel;
  }
  static bool pays(const Problem& p) { return reading_in_order_pays(p); }
  /// It holds pixels that are too wide for its narrower self.
  static bool rivals(const Problem&, std::uint32_t) { return true; }

  static bool run(const Problem& p, const Job& job) noexcept {
    return for_each_row_of_windows(p, job, loop_for(p.channels, std::make_integer_sequence<int, most_pairs>()));
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
