// How an operation's list of kernels is written, and how it becomes a KernelTable.
//
// Each operation has one list, in a file of this folder. Selection, tests and benchmarks all read it. A plan takes the
// first entry that accepts its problem: the entry's condition says which arithmetic it does, and its loop's suits()
// says which shapes. The last entries of a list accept every shape.
//
// Each entry also has a witness (base/witness.hpp): a layer that it accepts, and that every entry before it refuses.
#pragma once

#include <cstddef>

#include "nnpool/detail/base/problem.hpp"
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
  bool stores;
  Kernel* kernels;
  std::size_t count;

  template <class Loop, Condition Applies>
  static bool accepts(const Problem& p) noexcept {
    return Applies(p) && Loop::suits(p);
  }

  template <class Loop, Condition Applies>
  constexpr void add(const Witness& witness) {
    if (stores) kernels[count] = {stored_name<Loop>.text, accepts<Loop, Applies>, Loop::run, Loop::granules, witness};
    ++count;
  }
};

/// Each file of this folder specialises this for its operation, with `static constexpr void add_to(KernelList&)`.
template <Operation, class Simd, class T>
struct KernelsOf;

template <class Kernels>
constexpr std::size_t count_kernels() {
  KernelList list = {false, nullptr, 0};
  Kernels::add_to(list);
  return list.count;
}

template <class Kernels>
struct KernelArray {
  static constexpr std::size_t count = count_kernels<Kernels>();
  Kernel kernels[count] = {};

  constexpr KernelArray() {
    KernelList list = {true, kernels, 0};
    Kernels::add_to(list);
  }
};

template <Operation operation, class Simd, class T>
constexpr KernelFunction nan_pass() {
  if constexpr (operation == Operation::max && Max<Simd, T, WideLane<T>>::loses_nan) {
    return MarkNans<Simd, T>::run;
  } else {
    return nullptr;
  }
}

template <class Simd, class T, Operation operation>
struct Compiled<Simd, PoolingPart<T, operation>> {
  static constexpr KernelArray<KernelsOf<operation, Simd, T>> list{};
  static_assert(list.count < UINT8_MAX, "a microkernel keeps its place in a list in one byte");
  static_assert(has_unique_names(list.kernels, list.count));
  static constexpr KernelTable table = {list.kernels, list.count, nan_pass<operation, Simd, T>(), Adjust<Simd, T>::run};
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
