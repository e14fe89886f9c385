// Finds the kernels of an element type, an operation and an instruction set.
#pragma once

#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/dispatch/find_table.hpp"
#include "nnpool/isa.hpp"

#ifndef NNPOOL_DISPATCH
// clang-format off
#include "nnpool/detail/base/hide_macros.hpp"
#include "nnpool/detail/dispatch/lists/indices.hpp"
#include "nnpool/detail/dispatch/lists/max.hpp"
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

/// For an operation that is known only at run time.
template <class T>
const KernelTable* kernel_table(Isa isa, Operation operation) noexcept {
  switch (operation) {
    case Operation::max:
      return kernel_table<T, Operation::max>(isa);
    case Operation::indices:
      return kernel_table<T, Operation::indices>(isa);
    case Operation::sum:
      return kernel_table<T, Operation::sum>(isa);
    case Operation::norm:
      return kernel_table<T, Operation::norm>(isa);
  }
  return nullptr;
}

/// Why kernel_table(isa, operation) is null, as the message of an `unsupported` Status.
inline const char* why_no_table(Isa isa, Operation operation) noexcept {
  if (!isa_available(isa)) return "isa: this CPU or build does not have that instruction set";
  return operation == Operation::indices ? "indices: this build leaves them out; add indices to NNPOOL_OPS"
                                         : "op: this build leaves it out; add it to NNPOOL_OPS";
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
