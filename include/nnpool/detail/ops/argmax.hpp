// A max with indices. The first of equal maxima wins, +0 and -0 are equal, and the last NaN beats everything.
//
// A min has the same loops: its cells are turned over as they are loaded, and its winners turned back.
//
// The input is read in row-major order, which settles ties by itself. What wins there becomes two integers. Its key
// orders the values, and its rank settles ties: the lower rank wins. No two partial results then compare equal, so they
// may be combined in any order, and windows can share their work.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/ops/extremum.hpp"
#include "nnpool/detail/ops/int_sum32.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Turns cells into keys, and keys back into outputs.
template <class Simd, class T>
struct CellKeys {
  using I = Ints<Simd>;
  using F = Floats<Simd>;
  static constexpr bool is_float = !std::is_integral_v<T>;

  using Values = std::conditional_t<is_float, F, I>;

  /// The masks mark the cells whose sign bit is set, and those that are NaN.
  struct Cell {
    I key, negative, nan;
  };

  /// The bits whose inversion reverses the order of the cells, or none for a max. A key stays within its type.
  NNPOOL_INLINE static std::int32_t reversal(const Arithmetic& arithmetic) {
    return !arithmetic.seeks_least ? 0 : is_float ? INT32_MIN : std::is_unsigned_v<T> ? UINT8_MAX : -1;
  }

  NNPOOL_INLINE static Values load(const T* from, I reversed) {
    return simd::reinterpret<Values>(simd::reinterpret<I>(simd::load<Values>(from)) ^ reversed);
  }

  NNPOOL_INLINE static Cell cell_of(Values values) {
    if constexpr (!is_float) {
      return {values, I(0), I(0)};
    } else {
      const I bits = simd::reinterpret<I>(values);
      const I negative = simd::shift_right<31>(bits);
      const auto nan = simd::unordered(values, values);
      // Every NaN has one key, which is the pattern of a NaN and leaves room to add 1.
      return {simd::select(nan, I(INT32_MAX - 1), ((bits & I(INT32_MAX)) ^ negative) - negative), negative, nan};
    }
  }

  /// `sign` is 1 in the lanes whose cell had its sign bit set, which the key of a zero does not tell.
  NNPOOL_INLINE static void store(const Arithmetic& arithmetic, T* to, I key, I sign, I reversed) {
    const I bits = is_float ? simd::magnitude(key) | simd::shift_left<31>(sign) : key;
    simd::store_exact(to, simd::reinterpret<Values>(bits ^ reversed));
    if (NNPOOL_RARELY(arithmetic.clamps || arithmetic.rescales_max)) adjust(arithmetic, to);
  }

  /// Rescales and clamps the vector of winners at `values`.
  NNPOOL_OUTLINE static void adjust(const Arithmetic& arithmetic, T* values) {
    if constexpr (is_float) {
      simd::store(values, Clamp<F>(arithmetic)(simd::load<F>(values)));
    } else {
      const IntSum32<Simd, T> sum(arithmetic);
      sum.store(values, sum.load(values), sum.scale({{1, 1, 1}, 1}));
    }
  }
};

/// The accumulation of keys and ranks, each in a register of its own.
template <class Simd>
struct BestRanked : ReducerTraits {
  static constexpr int registers = 2;
  static constexpr bool idempotent = true;
  static constexpr bool uses_counts = false;
  using I = Ints<Simd>;
  /// The key, and the rank.
  struct Acc {
    I first, second;
  };
  using Accumulation = BestRanked;
  static constexpr Offset lanes = simd::lanes<I>;

  NNPOOL_INLINE static Acc identity() { return {I(INT32_MIN), I(INT32_MAX)}; }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) {
    // A true mask is -1, so b gains 1 where its rank is the lower.
    const auto b_wins = simd::greater(b.first - simd::greater(a.second, b.second), a.first);
    return {simd::max(a.first, b.first), simd::select(b_wins, b.second, a.second)};
  }
};

/// Numbers the cells of a plane for the vector reducers, and turns those numbers into indices.
template <class Simd>
struct Ranks {
  using I = Ints<Simd>;
  static constexpr Offset lanes = simd::lanes<I>;

  /// What each lane adds to the rank of the first.
  I lane_ranks;
  /// Where a vector holds several pixels, positions count elements. Otherwise they count cells, and this is 1.
  std::int32_t positions_per_cell;

  NNPOOL_INLINE explicit Ranks(const Problem& p)
      : lane_ranks(p.channels < lanes && !p.has_planes_in_lanes ? simd::shift_left<1>(simd::lane_numbers<I>()) : I(0)),
        positions_per_cell(static_cast<std::int32_t>(p.channels < lanes ? p.channels : 1)) {}

  /// Whether every rank is below 2^bits, and the division in store_indices() exact.
  static bool fit(const Problem& p, int bits) {
    const Offset per_cell = p.channels < lanes ? p.channels : 1;
    const std::int64_t cells = std::int64_t{p.z.input} * p.y.input * p.x.input;
    return cells < (1 << 29) / (per_cell * per_cell) && cells <= (Offset{1} << (bits - 1)) / per_cell;
  }

  /// A rank is twice the position, plus the sign bit. This is that of a positive cell.
  NNPOOL_INLINE static std::int32_t at(Offset position) { return static_cast<std::int32_t>(2 * position); }
  /// What a rank gains in each lane of a vector that lies `ahead` positions on.
  NNPOOL_INLINE I of_lanes(Offset ahead) const { return I(at(ahead)) + lane_ranks; }

  NNPOOL_INLINE void store_indices(void* indices, Offset index_size, I rank) const {
    I cell = simd::shift_right<1>(rank);
    if (NNPOOL_RARELY(positions_per_cell > 1)) {
      // Rounding to nearest gives the floor, once half a cell less half a position is taken away.
      const std::int32_t reciprocal = ((1 << 30) + positions_per_cell / 2) / positions_per_cell;
      cell = simd::multiply_q31(cell + cell - I(positions_per_cell - 1), reciprocal);
    }
    if (index_size == sizeof(std::int32_t)) {
      simd::store(static_cast<std::int32_t*>(indices), cell);
    } else {
      simd::store_as_64_bits(static_cast<std::int64_t*>(indices), cell);
    }
  }
};

/// Reads the input for ArgMax.
template <class Simd, class T>
struct FirstGreatest : ReducerTraits {
  static constexpr int registers = 2;
  static constexpr bool uses_positions = true;
  /// PackedArgMax takes most layers of integers.
  static constexpr bool is_rare = std::is_integral_v<T>;
  using Element = T;
  using Keys = CellKeys<Simd, T>;
  using I = Ints<Simd>;
  struct Acc {
    typename Keys::Values value;
    I rank;
  };
  static constexpr Offset lanes = simd::lanes<I>;

  Ranks<Simd> ranks;
  I reversed;

  NNPOOL_INLINE explicit FirstGreatest(const Problem& p) : ranks(p), reversed(Keys::reversal(p.arithmetic)) {}

  NNPOOL_INLINE Acc load(const T* from, Offset position) const {
    return {Keys::load(from, reversed), I(ranks.at(position))};
  }
  NNPOOL_INLINE static Acc combine(Acc earlier, Acc later) {
    auto wins = simd::greater(later.value, earlier.value);
    if constexpr (Keys::is_float) wins = wins | simd::unordered(later.value, later.value);
    return {simd::select(wins, later.value, earlier.value), simd::select(wins, later.rank, earlier.rank)};
  }
  /// The rank of a NaN is inverted, so that the last one wins.
  NNPOOL_INLINE typename BestRanked<Simd>::Acc partial(Acc acc, Offset ahead) const {
    const typename Keys::Cell cell = Keys::cell_of(acc.value);
    return {cell.key, (acc.rank + ranks.of_lanes(ahead) - cell.negative) ^ cell.nan};
  }
};

template <class Simd, class T>
struct ArgMax : BestRanked<Simd> {
  static constexpr const char* op = "argmax";
  static constexpr bool uses_positions = true;
  using Element = T;
  using Keys = CellKeys<Simd, T>;
  using I = Ints<Simd>;
  using Acc = typename BestRanked<Simd>::Acc;
  using Reading = FirstGreatest<Simd, T>;
  using Scale = NoScale;

  const Problem& problem;
  Ranks<Simd> ranks;
  I reversed;

  NNPOOL_INLINE explicit ArgMax(const Problem& p) : problem(p), ranks(p), reversed(Keys::reversal(p.arithmetic)) {}
  static bool suits(const Problem& p) { return Ranks<Simd>::fit(p, 30); }

  NNPOOL_INLINE static Scale scale(const Footprint&) { return {}; }
  NNPOOL_INLINE void store(T* to, void* indices, Offset index_size, Acc acc) const {
    const I rank = Keys::is_float ? acc.second ^ simd::shift_right<31>(acc.second) : acc.second;
    ranks.store_indices(indices, index_size, rank);
    Keys::store(problem.arithmetic, to, acc.first, rank, reversed);
  }
  /// A later pass adds what counts the planes before each.
  NNPOOL_INLINE bool left_outputs() const { return problem.renumbers_indices; }
};

/// An integer leaves room below it for the rank, if the plane is small enough. With the rank's bits inverted, a plain
/// max then finds the winner.
template <class Simd, class T>
struct PackedArgMax : Greatest<Simd, std::int32_t> {
  static constexpr const char* op = "argmaxpacked";
  static constexpr bool uses_positions = true;
  using Element = T;
  using Keys = CellKeys<Simd, T>;
  using I = Ints<Simd>;
  using Reading = PackedArgMax;
  using Scale = NoScale;
  static constexpr int rank_bits = 32 - 8 * sizeof(T);
  static constexpr std::int32_t rank_mask = (1 << rank_bits) - 1;
  /// Makes an unsigned key signed.
  static constexpr std::int32_t flipped = std::is_same_v<T, std::uint8_t> ? INT32_MIN : 0;

  const Problem& problem;
  Ranks<Simd> ranks;
  /// The bits that packing inverts.
  std::int32_t inverted;

  NNPOOL_INLINE explicit PackedArgMax(const Problem& p)
      : problem(p), ranks(p), inverted((p.arithmetic.seeks_least ? -1 : rank_mask) ^ flipped) {}
  static bool suits(const Problem& p) { return Ranks<Simd>::fit(p, rank_bits); }

  NNPOOL_INLINE I load(const T* from, Offset position) const {
    return simd::shift_left<rank_bits>(simd::load<I>(from)) ^ I(ranks.at(position) ^ inverted);
  }
  NNPOOL_INLINE I partial(I packed, Offset ahead) const { return packed - ranks.of_lanes(ahead); }

  NNPOOL_INLINE static Scale scale(const Footprint&) { return {}; }
  NNPOOL_INLINE void store(T* to, void* indices, Offset index_size, I packed) const {
    const I plain = packed ^ I(inverted);
    ranks.store_indices(indices, index_size, plain & I(rank_mask));
    const I value = flipped != 0 ? simd::shift_right_unsigned(plain, rank_bits) : simd::shift_right<rank_bits>(plain);
    Keys::store(problem.arithmetic, to, value, I(0), I(0));
  }
  NNPOOL_INLINE bool left_outputs() const { return problem.renumbers_indices; }
};

/// The same with ranks of 64 bits, one lane at a time, for a plane of any size.
struct BestRanked64 : ReducerTraits {
  static constexpr bool idempotent = true;
  static constexpr bool uses_counts = false;
  static constexpr bool is_rare = true;
  struct Acc {
    std::int32_t key, sign;
    std::int64_t rank;
  };
  using Accumulation = BestRanked64;
  static constexpr Offset lanes = 1;

  NNPOOL_INLINE static Acc identity() { return {INT32_MIN, 0, INT64_MAX}; }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return b.key + (b.rank < a.rank ? 1 : 0) > a.key ? b : a; }
};

template <class T>
struct ArgMax64 : BestRanked64 {
  static constexpr const char* op = "argmax64";
  static constexpr bool uses_positions = true;
  using Element = T;
  using Keys = CellKeys<simd::Portable, T>;
  using Reading = ArgMax64;
  using Scale = NoScale;

  const Problem& problem;
  simd::SingleInt reversed;

  NNPOOL_INLINE explicit ArgMax64(const Problem& p) : problem(p), reversed(Keys::reversal(p.arithmetic)) {}

  NNPOOL_INLINE Acc load(const T* from, Offset position) const {
    const typename Keys::Cell cell = Keys::cell_of(Keys::load(from, reversed));
    return {cell.key.value, cell.negative.value, std::int64_t{position} ^ cell.nan.value};
  }
  /// The rank of a NaN counts down.
  NNPOOL_INLINE static Acc partial(Acc acc, Offset ahead) {
    return {acc.key, acc.sign, acc.rank < 0 ? acc.rank - ahead : acc.rank + ahead};
  }

  NNPOOL_INLINE static Scale scale(const Footprint&) { return {}; }
  NNPOOL_INLINE void store(T* to, void* index, Offset index_size, Acc acc) const {
    const std::int64_t cell = acc.rank < 0 ? ~acc.rank : acc.rank;
    if (index_size == sizeof(std::int32_t)) {
      *static_cast<std::int32_t*>(index) = static_cast<std::int32_t>(cell);
    } else {
      *static_cast<std::int64_t*>(index) = cell;
    }
    Keys::store(problem.arithmetic, to, simd::SingleInt(acc.key), simd::SingleInt(acc.sign), reversed);
  }
  NNPOOL_INLINE bool left_outputs() const { return problem.renumbers_indices; }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
