// Finds the kernels of an element type and instruction set: linked in with nnpool::dispatch, or instantiated here.
#pragma once

#include "nnpool/detail/base/problem.hpp"
#include "nnpool/isa.hpp"

#ifdef NNPOOL_DISPATCH
#include "nnpool/detail/dispatch/exported.hpp"
#else
#include "nnpool/detail/dispatch/kernel_list.hpp"
#endif

namespace nnpool::detail {
inline namespace NNPOOL_FLAGS {

/// Null unless isa_available(isa).
template <class T>
const KernelTable* kernel_table(Isa isa) noexcept {
  if (!isa_available(isa)) return nullptr;
#ifdef NNPOOL_DISPATCH
#if defined(NNPOOL_X86)
  if (isa == Isa::avx2) return &exported::Pooling<Isa::avx2, T>::table;
  if (isa == Isa::sse2) return &exported::Pooling<Isa::sse2, T>::table;
#elif defined(NNPOOL_ARM)
  if (isa == Isa::neon) return &exported::Pooling<Isa::neon, T>::table;
#endif
  return &exported::Pooling<Isa::scalar, T>::table;
#else
#ifdef NNPOOL_VECTOR_ISA
  static constexpr KernelTable native = make_kernel_table<simd::Native, T>();
  if (isa != Isa::scalar) return &native;
#endif
  static constexpr KernelTable portable = make_kernel_table<simd::Portable, T>();
  return &portable;
#endif
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
