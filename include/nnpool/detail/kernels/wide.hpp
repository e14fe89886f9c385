// Large stride-1 max. Four neighbouring windows of k taps share all but six of their k + 3, so along each axis an
// output costs about k / 4 loads. drivers/wide.hpp puts these passes together.
#pragma once

#include "nnpool/detail/kernels/taps.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct WidePasses {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Lane = simd::LaneOf<Acc>;
  static constexpr Offset lanes = R::lanes;

  /// The four outputs at one vector. `Fresh` says that `from` is the input, which may hold NaN.
  template <bool Fresh, class In, class Watch>
  NNPOOL_INLINE static void reduce_quad(const Quad& quad, const In* from, Watch& watch, Acc* out) {
    const auto load = [&](Offset at) NNPOOL_ALWAYS_INLINE {
      if constexpr (Fresh) {
        return R::load(from + at);
      } else {
        return simd::load<Acc>(from + at);
      }
    };
    const Acc b[] = {load(quad.before[0]), load(quad.before[1]), load(quad.before[2]), load(quad.core)};
    const Acc a[] = {load(quad.after[0]), load(quad.after[1]), load(quad.after[2]), load(quad.core_last)};
    watch_all<4>(watch, b);
    watch_all<4>(watch, a);
    Acc core = R::combine(b[3], a[3]);
    NNPOOL_KEEP_ROLLED
    for (Offset low = quad.core + quad.step, high = quad.core_last - quad.step; low <= high;
         low += quad.step, high -= quad.step) {
      const Acc pair[] = {load(low), load(high)};
      watch_all<2>(watch, pair);
      core = R::combine(core, R::combine(pair[0], pair[1]));
    }
    const Acc front = R::combine(b[2], core);
    const Acc middle = R::combine(front, a[0]);
    out[0] = R::combine(front, R::combine(b[0], b[1]));
    out[1] = R::combine(middle, b[1]);
    out[2] = R::combine(middle, a[1]);
    out[3] = R::combine(R::combine(core, a[0]), R::combine(a[1], a[2]));
  }

  template <bool Fresh, class In, class Out>
  static bool quads(const Quad& given, const QuadLines& shape, const void* input, void* output) {
    const Quad quad = given;
    const Offset elements = shape.vectors * lanes;
    const Acc mask = R::mask(0, shape.kept);
    const bool masks = Fresh && shape.kept < lanes;
    NanWatch<R, Fresh && R::loses_nan> watch;
    for (Offset line = 0, lines = shape.lines; line < lines; ++line) {
      const In* from = static_cast<const In*>(input) + line * shape.input_step;
      Out* to = static_cast<Out*>(output) + line * shape.output_step;
      for (const In* const end = from + elements; from < end; from += lanes, to += lanes) {
        Acc out[4];
        reduce_quad<Fresh>(quad, as_base(from), watch, out);
        if (masks) {
          NNPOOL_UNROLL
          for (Acc& acc : out) acc = R::keep(acc, mask);
        }
        Out* const base = as_base(to);
        // In descending order, so that an output that exists overwrites those that repeat it.
        NNPOOL_UNROLL
        for (int i = 3; i >= 0; --i) simd::store_exact(base + quad.outputs[i], out[i]);
      }
    }
    return watch.fired();
  }

  static void spread(const void* from, void* to, Offset count, Offset step) {
    for (Offset at = 0; at < count; at += lanes) {
      const Lane* const first = static_cast<const Lane*>(from) + at;
      const Acc v[] = {simd::load<Acc>(first), simd::load<Acc>(first + step), simd::load<Acc>(first + 2 * step),
                       simd::load<Acc>(first + 3 * step)};
      simd::store(static_cast<Lane*>(to) + at, combine_all<4, R>(v));
    }
  }

  template <int Count>
  NNPOOL_INLINE static Acc reduce_shifted(const ShiftedLines& shape, const Lane* from) {
    from = as_base(from);
    Acc acc = simd::load<Acc>(from);
    NNPOOL_UNROLL
    for (int i = 1; i < Count; ++i) acc = R::combine(acc, simd::load<Acc>(from + shape.taps[i]));
    return acc;
  }

  template <int Count>
  NNPOOL_INLINE static void store_whole(const ShiftedLines& shape, Offset lines, const Lane* from, T* output) {
    const Offset last = larger<Offset>(shape.outputs - lanes, 0);
    for (Offset line = 0; line < lines; ++line) {
      T* const to = output + line * shape.output_pitch;
      NNPOOL_KEEP_ROLLED
      for (Offset at = 0; at < last; at += lanes) R::store(to + at, reduce_shifted<Count>(shape, from + at));
      R::store(to + last, reduce_shifted<Count>(shape, from + last));
      from += shape.pitch;
    }
  }

  static void store_lines(const ShiftedLines& given, const void* tile, void* memory) {
    const ShiftedLines shape = given;
    const Lane* const from = static_cast<const Lane*>(tile);
    T* const output = static_cast<T*>(memory);
    Offset whole = shape.lines;
    while (whole > 0 && (whole - 1) * shape.output_pitch + lanes > shape.room) --whole;
    if (shape.count <= 3) {
      store_whole<3>(shape, whole, from, output);
    } else if (shape.count == 4) {
      store_whole<4>(shape, whole, from, output);
    } else {
      store_whole<5>(shape, whole, from, output);
    }
    for (; whole < shape.lines; ++whole) {
      Array<T, lanes> staged;
      R::store(staged, reduce_shifted<5>(shape, from + whole * shape.pitch));
      copy_elements(output + whole * shape.output_pitch, staged, shape.outputs);
    }
  }

  static void clear(void* tile, Offset count) {
    for (Offset at = 0; at < count; at += lanes)
      simd::store(static_cast<Lane*>(tile) + at, simd::in_register(R::identity()));
  }

  static constexpr WideKernel kernel = {lanes,  sizeof(T),   sizeof(Lane), quads<true, T, Lane>, quads<false, Lane, T>,
                                        spread, store_lines, clear};
  static constexpr Offset row_granule = 4;
  static constexpr bool splits_rows = false;

  NNPOOL_INLINE static bool slides(const Axis& axis, Offset least_kernel) {
    return !axis.adaptive && axis.stride == 1 && axis.dilation == 1 && axis.kernel >= least_kernel && axis.output > 1;
  }
};

/// Channels-last: quads down the rows into a tile, then quads along it.
template <class R>
struct WideAcross : WidePasses<R> {
  using Passes = WidePasses<R>;

  static bool suits(const Problem& p) {
    return p.channels >= R::lanes && p.z.kernel == 1 && Passes::slides(p.y, 4) && Passes::slides(p.x, 4) &&
           p.x.kernel <= most_wide_columns * 3 / 4;
  }
  static bool run(const Problem& p, const Job& job) noexcept { return run_wide_across(p, job, Passes::kernel); }
};

/// Fewer channels than lanes: quads down the rows into a tile whose gaps are the padding, then shifted loads along
/// it. Each extra pass over the tile makes a tap stand for four times as many cells.
template <class R>
struct WideAlong : WidePasses<R> {
  using Passes = WidePasses<R>;

  static bool suits(const Problem& p) {
    constexpr Offset tile = wide_tile_bytes / sizeof(typename Passes::Lane);
    const bool fills_vectors = smaller(p.x.input, p.x.output) * p.channels >= R::lanes;
    return p.channels < R::lanes && p.z.input == 1 && p.z.output == 1 && Passes::slides(p.y, 4) &&
           Passes::slides(p.x, 1) && p.x.input_step == p.channels && p.x.output_step == p.channels &&
           p.x.kernel <= tile / 16 / p.channels &&
           (fills_vectors || (p.dense_input && p.dense_output && p.input_plane_step <= tile - R::lanes));
  }
  static bool run(const Problem& p, const Job& job) noexcept { return run_wide_along(p, job, Passes::kernel); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
