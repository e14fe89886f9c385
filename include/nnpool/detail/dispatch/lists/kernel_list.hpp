// How an operation's list of kernels is written, and how it becomes a KernelTable.
//
// Each operation has one list, in a file of this folder. Selection, tests and benchmarks all read it. A plan takes the
// first entry that accepts its problem: the entry's condition says which arithmetic it does, its loop's suits()
// says which shapes, and its pays() on which of those it beats the entries after it. The general kernel comes last, and
// takes every shape. A vector list leaves arithmetic that is too rare to be worth its code to a narrower list.
//
// Each entry also has a witness (base/witness.hpp): a layer that it accepts, and that every entry before it refuses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/dispatch/lists/core.hpp"
#include "nnpool/detail/dispatch/parts.hpp"
#include "nnpool/detail/kernels/any_layout/general.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

using Variant = Witness::Variant;

using Condition = bool (*)(const Problem&);

template <Reduction... Wanted>
bool does(const Problem& p) {
  return ((p.arithmetic.reduction == Wanted) || ...);
}

/// Whether the problem does that, on windows that one accumulator of `R` can hold.
template <class R, Reduction Wanted>
bool fits_one(const Problem& p) {
  return does<Wanted>(p) && p.taps <= R::capacity;
}

/// Collects entries during compilation. A list is read twice: to count its entries, and then to store them.
struct KernelList {
  bool core_only;
  /// If `borrows`, the core entries take their functions from `borrowed`, in order, and are not compiled here.
  bool borrows = false;
  const KernelFunction* borrowed = nullptr;
  bool stores = false;
  Kernel* kernels = nullptr;
  std::size_t count = 0;

  template <class Loop>
  NNPOOL_INLINE static bool gains([[maybe_unused]] const Problem& p) {
    if constexpr (holds_twins_here) return Loop::gains_by_width(p);
    return true;
  }

  template <class Loop>
  static constexpr decltype(Kernel::rivals) rivals_of() {
    if constexpr (holds_twins_here) return Loop::rivals;
    return nullptr;
  }

  /// A core has no general kernel to leave a layer to, so its entries take all that they can.
  template <class Loop, Condition Applies>
  static bool can_take(const Problem& p) noexcept {
    return Applies(p) && Loop::suits(p);
  }
  template <class Loop, Condition Applies>
  static bool should_take(const Problem& p) noexcept {
    return Applies(p) && gains<Loop>(p) && Loop::suits(p) && Loop::pays(p);
  }

  template <class Loop, Condition Applies>
  constexpr void add([[maybe_unused]] const Witness& witness) {
    // An object that holds only a core does not even instantiate the other loops.
    if constexpr (is_core<Loop> || NNPOOL_DIGIT(NNPOOL_CORE_ONLY) == 0) {
      if (core_only && !is_core<Loop>) return;
      const KernelFunction run = borrows && is_core<Loop> ? *borrowed++ : Loop::run;
      const auto accepts = core_only ? can_take<Loop, Applies> : should_take<Loop, Applies>;
      if (stores)
        kernels[count] = {stored_name<Loop, holds_twins_here>.text,
                          accepts,
                          run,
                          Loop::granules,
                          witness,
                          Loop::name.family(),
                          rivals_of<Loop>()};
      ++count;
    }
  }

  /// Adds the general kernel in each of the ways in which it can fill its lanes. The witnesses have that arithmetic,
  /// windows of at least `side` by `side` cells, and planes of at least `plane` by `plane`. Planes that must be so
  /// large are not worth transposing.
  template <class R, Condition Applies>
  constexpr void add_general(Variant variant = Variant::usual, Offset side = 7, Offset plane = 0) {
    const auto square = [&](Offset least, Offset channels) {
      return nhwc(larger(least, plane), larger(least, plane), channels).under(variant);
    };
    if constexpr (R::lanes == 1) {
      add<General<R, Fill::channels>, Applies>(side < 32 ? square(24, 8).same(side, 1) : square(side, 1).global());
    } else {
      const Offset run_side = side + larger<Offset>(8, R::lanes / 4);
      const Offset run_channels = larger<Offset>(3, R::lanes / 4 - 1);
      if constexpr (!R::ordered)
        add<General<R, Fill::runs>, Applies>(square(run_side, run_channels).batch_of(4).global());
      if constexpr (can_transpose<R>) {
        // A little less than the square, so that a group of such windows fits an unoptimised build's tile too.
        const Offset rows = (side - 1) * (side - 1) / 3 + 1;
        const Witness narrow =
            R::uses_positions ? nchw(128, 16, 3).window(8, 2, 2) : nchw(64, rows + 5, 3).window(rows, 3, 1);
        if (plane == 0) add<General<R, Fill::planes>, Applies>(narrow.under(variant));
      }
      add<General<R, Fill::rows>, Applies>(square(64, 3).same(side, 1));
      add<General<R, Fill::channels>, Applies>(square(24, plane > 0 ? R::lanes : 3 * R::lanes).same(side, 1));
    }
  }

  /// Adds an entry that only a core needs, since it has no general kernel. The whole list goes without it.
  template <class Loop, Condition Applies>
  constexpr void add_to_core() {
    if (core_only) {
      add<Loop, Applies>({});
    } else if (borrows) {
      ++borrowed;
    }
  }

  /// Adds the list of taps that takes any window. On a set with a successor, the general kernel is as quick.
  template <class Loop, Condition Applies>
  constexpr void add_looped_list() {
#ifdef NNPOOL_VECTOR_ISA
    if constexpr (simd::Native::is_fallback) return add_to_core<Loop, Applies>();
#endif
    add<Loop, Applies>(nhwc(9, 9, 16 * Loop::lanes).same(3, 3));
  }
};

/// Each file of this folder specialises this for its operation, with `static constexpr void add_to(KernelList&)`,
/// and with `repair()`, which gives KernelTable::repair.
template <Operation, class Simd, class T>
struct KernelsOf;
/// The same for a set that holds twins, from twins.hpp.
template <Operation, class Simd, class T>
struct TwinsOf;

template <class Kernels>
constexpr std::size_t count_kernels(bool core_only) {
  KernelList list = {core_only};
  Kernels::add_to(list);
  return list.count;
}

template <std::size_t Count>
struct KernelArray {
  Kernel kernels[Count > 0 ? Count : 1];
};

/// Stores the entries that `list` asks for.
template <class Kernels, std::size_t Count>
constexpr KernelArray<Count> store_kernels(KernelList list) {
  KernelArray<Count> array{};
  list.stores = true;
  list.kernels = array.kernels;
  Kernels::add_to(list);
  return array;
}

#ifdef NNPOOL_WITHOUT_CORE
/// Runs a core kernel that another object holds, so that the library has one copy of it.
template <class Core, std::size_t Place>
bool run_in_core(const Problem& p, const Job& job) noexcept {
  return exported::table<Isa::NNPOOL_ISA_SOURCE, Core>().kernels[Place].run(p, job);
}

template <class Core, class Places>
struct Borrowed;
template <class Core, std::size_t... Place>
struct Borrowed<Core, std::index_sequence<Place...>> {
  static constexpr KernelFunction functions[] = {run_in_core<Core, Place>...};
};
#endif

/// Asks for every entry of an operation.
template <Operation operation, class Simd, class T>
constexpr KernelList whole_list() {
#ifdef NNPOOL_WITHOUT_CORE
  if constexpr (!holds_twins_here && (operation == Operation::max || operation == Operation::sum)) {
    using Places = std::make_index_sequence<count_kernels<KernelsOf<operation, Simd, T>>(true)>;
    return {false, true, Borrowed<CorePart<T, operation>, Places>::functions};
  }
#endif
  return {false};
}

template <class Part>
const KernelTable& compiled_scalar_table() noexcept {
  return Compiled<simd::Portable, Part>::table;
}

/// Gives KernelTable::narrower.
template <class Simd, class Part>
constexpr decltype(KernelTable::narrower) narrower_table() {
  if constexpr (!Simd::is_vector) {
    return nullptr;
  } else {
#ifdef NNPOOL_ISA_SOURCE
    return exported::table<narrower_isa(Isa::NNPOOL_ISA_SOURCE), Part>;
#else
    return compiled_scalar_table<Part>;
#endif
  }
}

template <Operation operation, class Simd, class T, bool CoreOnly>
struct CompiledList {
  using Kernels = std::conditional_t<holds_twins_here, TwinsOf<operation, Simd, T>, KernelsOf<operation, Simd, T>>;
  static constexpr std::size_t count = count_kernels<Kernels>(CoreOnly);
  static constexpr KernelArray<count> array =
      store_kernels<Kernels, count>(CoreOnly ? KernelList{true} : whole_list<operation, Simd, T>());
  using Part = std::conditional_t<CoreOnly, CorePart<T, operation>, PoolingPart<T, operation>>;
  static_assert(count < UINT8_MAX / 4, "a microkernel keeps its place in a few lists in one byte");
  static_assert(has_unique_names(array.kernels, count));
  static constexpr KernelTable table = {array.kernels, count, narrower_table<Simd, Part>(), Kernels::repair(),
                                        holds_twins_here};
};

template <class Simd, class T, Operation operation>
struct Compiled<Simd, PoolingPart<T, operation>> : CompiledList<operation, Simd, T, false> {};
template <class Simd, class T, Operation operation>
struct Compiled<Simd, CorePart<T, operation>> : CompiledList<operation, Simd, T, true> {};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
