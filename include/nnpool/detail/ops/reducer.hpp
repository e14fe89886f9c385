// The contract of a reducer. A reducer says what is accumulated and how it is finished; a kernel is templated on one,
// and supplies the loops. For each output, a kernel computes
//
//   store(to, combine(... combine(load(cell 0), load(cell 1)) ..., load(cell n)), scale(footprint))
//
// in an order of its own, for `lanes` outputs at once. Every reducer has the traits of ReducerTraits, and these:
//
//   op                        The first word of its kernels' names.
//   Element, Acc, lanes       The tensor's type, an accumulator, and the number of outputs that one holds.
//   R(const Arithmetic&)      The Arithmetic must outlive the reducer. Only the finish may need an object.
//   identity()                An Acc that holds no cell.
//   load(p)                   Reads `lanes` elements, at any alignment.
//   combine(a, b)             An Acc that holds the cells of both.
//   Scale, scale(footprint)   The part of the finish that depends on a window's counts.
//   store(p, acc, scale)      Finishes and writes `lanes` outputs.
//
// Each further group is needed only by the families named, and a reducer without it does not compile in them.
//
// Totals, for windows beyond `capacity` (stream, long_run):
//   Total, empty_total()      A wider accumulator, and one that holds nothing.
//   add(total, acc)           Empties an Acc into a Total.
//   store_total(p, total, footprint)
// Masks, for padding and the ends of rows (row_pair, separable, strip, long_run):
//   mask(begin, end)          Selects the lanes in [begin, end). The range may reach outside the vector.
//   keep(acc, mask)           Sets the other lanes to the identity.
// Counts that differ from lane to lane (general, strip):
//   scale(outer, cells, counted)   `outer` has the counts of z and y, and the two arrays those of x.
// Parts, whose loops are shared by all the reducers that have the same one (general):
//   Accumulation              A type with the traits, Acc, lanes, identity() and combine(). An Acc of two registers
//                             calls them `first` and `second`. If it is `inexact`, it also has Total, empty_total(),
//                             add() and narrowed(total), which rounds a Total to an Acc.
//   Reading                   The same, with Element and load() too.
// Spans, where any lane may take any element (long_run):
//   span, load_span(p)        Reads `span` elements into one Acc.
//   span_mask(begin, end)     If `span` is `lanes`, keep() takes this mask. If it is more, load_span(p, mask) does.
// A finish apart from the store (row_pair_rgb):
//   finish(acc, scale)        The vector of outputs that store() would write.
//
// Two reducers of byte_mean.hpp serve one kernel each, and say there what they leave out.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/base/arithmetic.hpp"
#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/simd/partial.hpp"
#include "nnpool/detail/simd/simd.hpp"

#ifdef NNPOOL_VECTOR_ISA
#include "nnpool/detail/simd/shuffles.hpp"
#endif

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// How a reducer whose sums of bytes are 16 bits wide arranges its lanes.
enum class ByteLoad {
  none,      ///< It is no such reducer.
  half,      ///< Half a vector of bytes widens into one register, in order.
  full,      ///< A full vector of bytes widens into two registers, in an order of the reducer's own.
  even_odd,  ///< The kernel supplies the sums: those of the even outputs in one register, and of the odd in another.
};

/// The Scale of a reducer whose finish ignores the counts.
struct NoScale {};

/// Every reducer derives from this, and hides the traits that differ for it. Kernels ask these, and never guess at a
/// reducer from its sizes.
struct ReducerTraits {
  /// The cells that one Acc may hold, in whatever order they were combined.
  static constexpr Offset capacity = unlimited;
  /// combine() rounds, so its order shows in the result and must not depend on how the work is divided. A tree of
  /// additions may then hold more than `capacity` cells, within the limits of ops/float_budget.hpp.
  static constexpr bool inexact = false;
  /// Combining a cell twice changes nothing, so a kernel may read a neighbouring cell in place of padding.
  static constexpr bool idempotent = false;
  /// The finish depends on the window's counts. If not, Scale is NoScale and a kernel need not call scale().
  static constexpr bool uses_counts = true;
  /// combine() may drop a NaN, so a kernel must show every cell to a NanWatch.
  static constexpr bool loses_nan = false;
  /// An Acc may be stored as Elements and loaded again with no loss, so a tensor can hold partial results.
  static constexpr bool stores_partials = false;
  /// The vector registers that one Acc takes. Kernels divide their budget of registers by it.
  static constexpr int registers = 1;
  /// The finish costs so much more than combine() that saving a few of those is not worth any code.
  static constexpr bool slow_finish = false;
  /// It has take(acc, p), which is combine(acc, load(p)) by the quickest means that the type allows.
  static constexpr bool has_take = false;
  /// combine() is a float addition, which competes with load() for a unit that simd::add_beside_conversions avoids.
  static constexpr bool adds_beside_loads = false;
  /// It has a struct Eights, which sums eight loads for less than eight combines.
  static constexpr bool has_eights = false;
  /// load_span() sums unsigned bytes, so short means may be finished in 16-bit lanes.
  static constexpr bool sums_byte_spans = false;
  /// The cells must be combined in row-major order, one by one.
  static constexpr bool ordered = false;
  /// load() does more than load: it widens, converts or squares.
  static constexpr bool converts = false;
  /// load() takes dozens of instructions, which are not worth unrolling.
  static constexpr bool slow_load = false;
  /// Few layers need it, so it goes without the loops that only save time.
  static constexpr bool is_rare = false;
  /// It is made from a Problem, and its store(p, indices, index_size, acc) writes indices too. Its Reading needs no
  /// identity(), and is given the cells in row-major order. There load(p, position) takes a place in the plane, and
  /// partial(acc, ahead) gives the Accumulation's Acc for cells that lay `ahead` positions on from those places.
  static constexpr bool uses_positions = false;
  /// It is a repair's, whose store() leaves most outputs as they are. A kernel must write nothing else to them.
  static constexpr bool mends_outputs = false;
  static constexpr ByteLoad byte_load = ByteLoad::none;

  /// Whether any store so far has left an output for KernelTable::repair.
  NNPOOL_INLINE static bool left_outputs() { return false; }

  /// Returns a Scale whose divisor is known to be odd, changed so that the compiler can drop any search for ties.
  template <class Scale>
  NNPOOL_INLINE static Scale for_odd_divisor(Scale scale) {
    return scale;
  }
};

/// What each cell adds to a sum.
enum class Term { value, magnitude, square };

template <Term Adds>
inline constexpr const char* op_of = Adds == Term::value       ? "sum"
                                     : Adds == Term::magnitude ? "l1"
                                                               : "l2";

/// Makes a reducer, or one of its parts, from as much of the problem as it needs.
template <class R>
NNPOOL_INLINE R make_reducer(const Problem& p) {
  if constexpr (std::is_constructible_v<R, const Problem&>) {
    return R(p);
  } else if constexpr (std::is_constructible_v<R, const Arithmetic&>) {
    return R(p.arithmetic);
  } else {
    return R();
  }
}

/// What load() returns: an Acc, or something cheaper that converts to one and that combine() and keep() also take.
template <class R>
using Loaded = decltype(R::load(nullptr));

template <class R, class = void>
struct OutputType {
  using Type = typename R::Element;
};
template <class R>
struct OutputType<R, std::void_t<typename R::Output>> {
  using Type = typename R::Output;
};

/// What store() writes: R::Output if the reducer names one, and else its Element.
template <class R>
using OutputOf = typename OutputType<R>::Type;

/// What mask() returns.
template <class R>
using MaskOf = decltype(R::mask(0, 0));

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
