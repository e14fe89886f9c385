// The accumulators that the general kernel's loops keep in flight, and the way from one group of vectors to the next.
#pragma once

#include "nnpool/detail/kernels/any_layout/partials.hpp"
#include "nnpool/detail/kernels/any_layout/passes.hpp"
#include "nnpool/detail/ops/nan_watch.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Calls visit(cursor, target) for each place of `spacing`.
template <class Visitor>
NNPOOL_INLINE void for_each_place(const Spacing& spacing, Cursor from, char* to, const Visitor& visit) {
  const Step from_step = spacing.from;
  const Offset to_step = spacing.to;
  for (Offset even_steps = spacing.count - 2;;) {
    visit(from, to);
    if (NNPOOL_RARELY(--even_steps < 0)) {
      if (even_steps < -1) return;
      from = from + (spacing.last_from - from_step);
      to += spacing.last_to - to_step;
    }
    from = {as_base(from.address + from_step.bytes), from.position + from_step.position};
    to = as_base(to + to_step);
  }
}

/// Reads and writes the vectors of a Sweep's groups. `R` reads the source, and `Tile` is the Partials that it
/// accumulates as.
template <class R, class Tile>
class Group {
 public:
  /// A slow load has enough work of its own to hide the wait for combine(), and a rare scalar one is not worth more.
  static constexpr int width = R::slow_load || (R::lanes == 1 && R::is_rare) ? 1 : widest_group / R::registers;
  using Accs = Array<typename R::Acc, width>;

  NNPOOL_INLINE Group(const Problem& p, const Sweep& sweep) : reducer_(make_reducer<R>(p)), sweep_(sweep) {
    NNPOOL_UNROLL
    for (int i = 0; i < width; ++i) {
      from_[i] = i == 0 ? Step{} : sweep.from[i];
      to_[i] = i == 0 ? 0 : sweep.to[i];
    }
  }

  /// Calls visit(cursor, target) for the first vector of each group.
  template <class Visitor>
  NNPOOL_INLINE void for_each(Cursor first, char* target, const Visitor& visit) const {
    for_each_place(sweep_.lines, first, target,
                   [&](Cursor from, char* to) NNPOOL_ALWAYS_INLINE { for_each_place(sweep_.groups, from, to, visit); });
  }

  NNPOOL_INLINE void clear(Accs& accs) const {
    NNPOOL_UNROLL
    for (int i = 0; i < width; ++i) accs[i] = reducer_.identity();
  }

  NNPOOL_INLINE void load(Accs& cells, Cursor at) {
    NNPOOL_UNROLL
    for (int i = 0; i < width; ++i) {
      const auto* const from = reinterpret_cast<const typename R::Element*>(at.address + from_[i].bytes);
      if constexpr (R::uses_positions) {
        cells[i] = reducer_.load(from, at.position);
      } else {
        cells[i] = reducer_.load(from);
      }
    }
    watch_all<width>(watch_, cells);
  }

  /// Takes `count` cells, of which the first is a step on from `at`. It leaves `at` on the last.
  NNPOOL_INLINE void take(Accs& accs, Cursor& at, Step step, Offset count) {
    NNPOOL_KEEP_ROLLED
    for (; count != 0; --count) take_next(accs, at, step);
  }

  NNPOOL_INLINE void take_next(Accs& accs, Cursor& at, Step step) {
    at = {as_base(at.address + step.bytes), at.position + step.position};
    Accs cells;
    if constexpr (!R::has_take) load(cells, at);
    NNPOOL_UNROLL
    for (int i = 0; i < width; ++i) {
      if constexpr (R::has_take) {
        accs[i] = R::take(accs[i], reinterpret_cast<const typename R::Element*>(at.address + from_[i].bytes));
      } else {
        accs[i] = reducer_.combine(accs[i], cells[i]);
      }
      // g++ 12 would otherwise copy each integer accumulator to another register and back, on every round.
      if constexpr (R::lanes > 1 && R::registers == 1) accs[i] = simd::computed_here(accs[i]);
    }
  }

  /// Loads partial results that are laid out as the target is.
  NNPOOL_INLINE void fetch(Accs& accs, const char* from) const {
    NNPOOL_UNROLL
    for (int i = 0; i < width; ++i) accs[i] = Tile::load(reinterpret_cast<const Lane*>(from + to_[i]));
  }

  NNPOOL_INLINE void put(const Accs& results, char* to) const {
    NNPOOL_UNROLL
    for (int i = 0; i < width; ++i) {
      Lane* const place = reinterpret_cast<Lane*>(to + to_[i]);
      if constexpr (R::uses_positions) {
        Tile::put(place, reducer_.partial(results[i], from_[i].position));
      } else {
        Tile::put(place, results[i]);
      }
    }
  }

  /// Puts `accs` combined with the partial results at `others`. Vectors may overlap, so all are read before any is put.
  NNPOOL_INLINE void put_joined(const Accs& accs, const char* others, char* to) const {
    Accs results;
    fetch(results, others);
    NNPOOL_UNROLL
    for (int i = 0; i < width; ++i) results[i] = reducer_.combine(accs[i], results[i]);
    put(results, as_base(to));
  }

  NNPOOL_INLINE bool saw_nan() const { return watch_.fired(); }

 private:
  using Lane = typename Tile::Lane;

  R reducer_;
  const Sweep& sweep_;
  Array<Step, width> from_;
  Array<Offset, width> to_;
  NanWatch<R> watch_;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
