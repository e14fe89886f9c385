// Slides a window of K taps along one axis, S at a time. The taps that neighbouring windows share stay in
// registers, so each is loaded, and reduced across the other axes, only once.
#pragma once

#include "nnpool/detail/kernels/taps.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <int K, int S>
struct Walk {
  static constexpr int carried = K > S ? K - S : 0;

  /// The first output's first tap, and the axis's cells.
  Offset start, size;
  /// Whether the last output has a tap past the cells, and how many come before such a one.
  bool ends_in_padding;
  Offset full;

  NNPOOL_INLINE Walk(const Axis& axis, const Span& outputs)
      : start(outputs.begin * S - axis.pad_begin),
        size(axis.input),
        ends_in_padding(start + (length(outputs) - 1) * S + K > size),
        full(length(outputs) - (ends_in_padding ? 1 : 0)) {}

  /// `cross` has a Line type, identity(), combine(a, b), and load<Deep>(offset), which reduces one tap across the
  /// other axes; Deep is false only if `flat`. Tap t is at origin + t * step. Calls emit(line, scale) for each output,
  /// with the Scale of its Place.
  template <class Cross, class Scale, class Emit>
  NNPOOL_INLINE void run(Cross& cross, bool flat, Offset origin, Offset step, const Scale* scales,
                         const Emit& emit) const {
    using Line = typename Cross::Line;
    const auto load_or_skip = [&](Offset tap) NNPOOL_ALWAYS_INLINE {
      const bool is_cell = static_cast<std::size_t>(tap) < static_cast<std::size_t>(size);
      return is_cell ? cross.template load<true>(origin + tap * step) : cross.identity();
    };
    // The next window's first two taps, as far as they are carried.
    Line first = carried > 0 ? load_or_skip(start) : cross.identity();
    Line second = carried > 1 ? load_or_skip(start + 1) : cross.identity();
    const Offset fresh = origin + (start + carried) * step;
    if (Cross::has_flat_loop && flat) {
      run_full<false>(cross, first, second, fresh, step, scales, emit);
    } else {
      run_full<true>(cross, first, second, fresh, step, scales, emit);
    }
    if (K == 1 || !ends_in_padding) return;
    if constexpr (carried == 0) first = load_or_skip(start + full * S);
    if constexpr (K == 3) first = cross.combine(first, S == 1 ? second : load_or_skip(start + full * S + 1));
    emit(first, scales[last_place]);
  }

  template <bool Deep, class Cross, class Line, class Scale, class Emit>
  NNPOOL_INLINE void run_full(Cross& cross, Line& first, Line& second, Offset at, Offset step, const Scale* scales,
                              const Emit& emit) const {
    const Scale* scale = scales + first_place;
    NNPOOL_KEEP_ROLLED
    for (Offset left = full; left > 0; --left, at += S * step, scale = scales + middle_place) {
      if constexpr (K > 1 && carried == 0) first = cross.template load<Deep>(at);
      if constexpr (K == 3 && S == 2) second = cross.template load<Deep>(at);
      const Line last = cross.template load<Deep>(at + (K - 1 - carried) * step);
      emit(K == 1 ? last : cross.combine(K == 3 ? cross.combine(first, second) : first, last), *scale);
      first = carried == 2 ? second : last;
      second = last;
    }
  }
};

/// Adds the depth axis to `Flat`, whose load(pointer) reduces one tap within one slice.
template <class Flat>
struct WithDepth : Flat {
  static constexpr bool has_flat_loop = !favours_size<typename Flat::T>;
  const typename Flat::T* input;
  Offset slices, slice_step;

  template <bool Deep>
  NNPOOL_INLINE typename Flat::Line load(Offset at) {
    if constexpr (!Deep) return Flat::load(input + at);
    typename Flat::Line line = Flat::identity();
    for (Offset more = slices;; at += slice_step) {
      line = Flat::combine(line, Flat::load(input + at));
      if (--more == 0) return line;
    }
  }
};

/// `Count` accumulators side by side.
template <class R, int Count>
struct Bundle {
  Array<typename R::Acc, Count> part;

  // Part by part: g++ copies a whole array through memory, in halves that stall the loads after them.
  Bundle() = default;
  template <class... Rest>
  NNPOOL_INLINE explicit Bundle(typename R::Acc first, Rest... rest) : part{first, rest...} {}
  NNPOOL_INLINE Bundle(const Bundle& other) { *this = other; }
  NNPOOL_INLINE Bundle& operator=(const Bundle& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) part[i] = other.part[i];
    return *this;
  }

  NNPOOL_INLINE static Bundle identity() {
    Bundle all;
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) all.part[i] = R::identity();
    return all;
  }
  NNPOOL_INLINE static Bundle combine(Bundle a, const Bundle& b) {
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) a.part[i] = R::combine(a.part[i], b.part[i]);
    return a;
  }
};

/// What every cross-section shares.
template <class R, int Count>
struct Section {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Line = Bundle<R, Count>;
  NanWatch<R> watch;

  NNPOOL_INLINE static Line identity() { return Line::identity(); }
  NNPOOL_INLINE static Line combine(const Line& a, const Line& b) { return Line::combine(a, b); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
