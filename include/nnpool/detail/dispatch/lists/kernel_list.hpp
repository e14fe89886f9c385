// How an operation's list of kernels is written, and how it becomes a KernelTable.
//
// Each operation has one list, in a file of this folder. Selection, tests and benchmarks all read it. A plan takes the
// first entry that accepts its problem: the entry's condition says which arithmetic it does, and its loop's suits()
// says which shapes. The last entries of a list accept every shape.
//
// Each entry also has a witness (base/witness.hpp): a layer that it accepts, and that every entry before it refuses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/dispatch/lists/core.hpp"
#include "nnpool/detail/dispatch/parts.hpp"
#include "nnpool/detail/kernels/any_layout/scan.hpp"
#include "nnpool/detail/kernels/passes/adjust.hpp"
#include "nnpool/detail/ops/extremum.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

using Variant = Witness::Variant;

/// Only the last entries of a list take uneven bins of a few channels.
inline constexpr Witness awkward_layer = nhwc(64, 64, 3).bins(20, 20);

using Condition = bool (*)(const Problem&);

template <Reduction... Wanted>
bool does(const Problem& p) {
  return ((p.arithmetic.reduction == Wanted) || ...);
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

  template <class Loop, Condition Applies>
  static bool accepts(const Problem& p) noexcept {
    return Applies(p) && Loop::suits(p);
  }

  template <class Loop, Condition Applies>
  constexpr void add([[maybe_unused]] const Witness& witness) {
    // An object that holds only a core does not even instantiate the other loops.
    if constexpr (is_core<Loop> || NNPOOL_DIGIT(NNPOOL_CORE_ONLY) == 0) {
      if (core_only && !is_core<Loop>) return;
      const KernelFunction run = borrows && is_core<Loop> ? *borrowed++ : Loop::run;
      if (stores) kernels[count] = {stored_name<Loop>.text, accepts<Loop, Applies>, run, Loop::granules, witness};
      ++count;
    }
  }
};

/// Each file of this folder specialises this for its operation, with `static constexpr void add_to(KernelList&)`.
template <Operation, class Simd, class T>
struct KernelsOf;

template <class Kernels>
constexpr std::size_t count_kernels(bool core_only) {
  KernelList list = {core_only};
  Kernels::add_to(list);
  return list.count;
}

template <std::size_t Count>
struct KernelArray {
  Kernel kernels[Count];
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
  if constexpr (operation == Operation::max || operation == Operation::sum) {
    using Places = std::make_index_sequence<count_kernels<KernelsOf<operation, Simd, T>>(true)>;
    return {false, true, Borrowed<CorePart<T, operation>, Places>::functions};
  }
#endif
  return {false};
}

template <Operation operation, class Simd, class T>
constexpr KernelFunction nan_pass() {
  if constexpr (operation == Operation::max && Max<Simd, T, WideLane<T>>::loses_nan) {
    return MarkNans<Simd, T>::run;
  } else {
    return nullptr;
  }
}

template <Operation operation, class Simd, class T, bool CoreOnly>
struct CompiledList {
  using Kernels = KernelsOf<operation, Simd, T>;
  static constexpr std::size_t count = count_kernels<Kernels>(CoreOnly);
  static constexpr KernelArray<count> array =
      store_kernels<Kernels, count>(CoreOnly ? KernelList{true} : whole_list<operation, Simd, T>());
  static_assert(count < UINT8_MAX, "a microkernel keeps its place in a list in one byte");
  static_assert(has_unique_names(array.kernels, count));
  static constexpr KernelTable table = {array.kernels, count, nan_pass<operation, Simd, T>(), Adjust<Simd, T>::run};
};

template <class Simd, class T, Operation operation>
struct Compiled<Simd, PoolingPart<T, operation>> : CompiledList<operation, Simd, T, false> {};
template <class Simd, class T, Operation operation>
struct Compiled<Simd, CorePart<T, operation>> : CompiledList<operation, Simd, T, true> {};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
