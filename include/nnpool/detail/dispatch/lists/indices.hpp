// The kernels of a max with indices, in order of preference. None of them loses a NaN.
#pragma once

#include <type_traits>

#include "nnpool/detail/dispatch/lists/kernel_list.hpp"
#include "nnpool/detail/kernels/passes/rebase_indices.hpp"
#include "nnpool/detail/ops/argmax.hpp"

#ifdef NNPOOL_VECTOR_ISA
#include "nnpool/detail/kernels/along_rows/short_rows.hpp"
#endif

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class Simd, class T>
struct KernelsOf<Operation::indices, Simd, T> {
  static constexpr void add_to(KernelList& list) {
    if constexpr (Simd::is_vector) {
      constexpr bool packs = std::is_integral_v<T>;
#ifdef NNPOOL_VECTOR_ISA
      using Common = std::conditional_t<packs, PackedArgMax<Simd, T>, ArgMax<Simd, T>>;
      if constexpr (!simd::Native::is_fallback) list.add<ShortRows<Common>, Common::suits>(volumes_witness);
#endif
      if constexpr (packs) list.add_general<PackedArgMax<Simd, T>, PackedArgMax<Simd, T>::suits>();
      if constexpr (sizeof(T) > 1)
        list.add_general<ArgMax<Simd, T>, ArgMax<Simd, T>::suits>(Variant::usual, 7, packs ? 184 : 0);
    } else {
      list.add_general<ArgMax64<T>, does<Reduction::max>>();
    }
  }

  static constexpr decltype(KernelTable::repair) repair() {
    if constexpr (Simd::is_vector) return nullptr;
    return rebase_indices;
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
