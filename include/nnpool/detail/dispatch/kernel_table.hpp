// Finds the kernels of an element type, an operation and an instruction set.
#pragma once

#include <type_traits>

#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/dispatch/find_table.hpp"
#include "nnpool/isa.hpp"

#ifndef NNPOOL_DISPATCH
// clang-format off
#include "nnpool/detail/base/hide_macros.hpp"
#include "nnpool/detail/dispatch/lists/float_output.hpp"
#include "nnpool/detail/dispatch/lists/indices.hpp"
#include "nnpool/detail/dispatch/lists/masked.hpp"
#include "nnpool/detail/dispatch/lists/max.hpp"
#include "nnpool/detail/dispatch/lists/min.hpp"
#include "nnpool/detail/dispatch/lists/norm.hpp"
#include "nnpool/detail/dispatch/lists/sum.hpp"
#include "nnpool/detail/base/restore_macros.hpp"
// clang-format on
#endif

namespace nnpool::detail {
inline namespace NNPOOL_FLAGS {

/// Null unless isa_available(isa) and is_built(operation).
template <class T, Operation operation>
const KernelTable* kernel_table([[maybe_unused]] Isa isa) noexcept {
  if constexpr (is_built(operation)) {
    return find_table<PoolingPart<T, operation>>(isa);
  } else {
    return nullptr;
  }
}

/// The same for a max or a sum, with only its core kernels. They take any layer, and link in far less space. The
/// headers alone have no narrower vectors to leave small pixels to, so they keep the whole list.
template <class T, Operation operation>
const KernelTable* core_table([[maybe_unused]] Isa isa) noexcept {
#ifdef NNPOOL_DISPATCH
  if constexpr (is_built(operation)) {
    return find_table<CorePart<T, operation>>(isa);
  } else {
    return nullptr;
  }
#else
  return kernel_table<T, operation>(isa);
#endif
}

/// For an operation that is known only at run time. It names, and so links, only the lists that the pair of types can
/// use, and is null for the others.
template <class In, class Out = In>
const KernelTable* kernel_table(Isa isa, Operation operation) noexcept {
  if (operation == Operation::max) return kernel_table<In, Operation::max>(isa);
  if (operation == Operation::min) return kernel_table<In, Operation::min>(isa);
  if (operation == Operation::indices) return kernel_table<In, Operation::indices>(isa);
  if constexpr (std::is_same_v<In, Out>) {
    if (operation == Operation::sum) return kernel_table<In, Operation::sum>(isa);
    return operation == Operation::norm ? kernel_table<In, Operation::norm>(isa) : nullptr;
  } else {
    return operation == Operation::float_output ? kernel_table<In, Operation::float_output>(isa) : nullptr;
  }
}

/// Null unless the types differ, and float outputs are built.
template <class In, class Out>
const WideningTable* widening_table([[maybe_unused]] Isa isa) noexcept {
  if constexpr (!std::is_same_v<In, Out> && is_built(Operation::float_output)) {
    return find_table<WideningPart<In>>(isa);
  } else {
    return nullptr;
  }
}

/// Null unless T is a float type, and masks are built.
template <class T>
const MaskedTable* masked_table([[maybe_unused]] Isa isa) noexcept {
  if constexpr (!std::is_integral_v<T> && NNPOOL_DIGIT(NNPOOL_WITHOUT_MASK) == 0) {
    return find_table<MaskedPart<T>>(isa);
  } else {
    return nullptr;
  }
}

/// Why kernel_table(isa, operation) is null, as the message of an `unsupported` Status.
inline const char* why_no_table(Isa isa, Operation operation) noexcept {
  if (!isa_available(isa)) return "isa: this CPU or build does not have that instruction set";
  if (operation == Operation::indices) return "indices: this build leaves them out; add indices to NNPOOL_OPS";
  return operation == Operation::float_output
             ? "output type: this build leaves floats out; add float_output to NNPOOL_OPS"
             : "op: this build leaves it out; add it to NNPOOL_OPS";
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
