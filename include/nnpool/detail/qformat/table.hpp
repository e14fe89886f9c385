// Finds an instruction set's fixed-point entry points: linked in with nnpool::dispatch, or instantiated here.
#pragma once

#include "nnpool/detail/qformat/entries.hpp"
#include "nnpool/isa.hpp"

#ifdef NNPOOL_DISPATCH
#include "nnpool/detail/dispatch/fixed_exported.hpp"
#else
#include "nnpool/detail/qformat/loops.hpp"
#endif

namespace nnpool::detail {
inline namespace NNPOOL_FLAGS {

/// Null unless isa_available(isa).
template <class T>
const FixedEntries<T>* fixed_entries(Isa isa) noexcept {
  if (!isa_available(isa)) return nullptr;
#ifdef NNPOOL_DISPATCH
  const exported::FixedPoint* linked = &exported::fixed_scalar;
#if defined(NNPOOL_X86)
  if (isa == Isa::avx2) linked = &exported::fixed_avx2;
  if (isa == Isa::sse2) linked = &exported::fixed_sse2;
#elif defined(NNPOOL_ARM)
  if (isa == Isa::neon) linked = &exported::fixed_neon;
#endif
  if constexpr (sizeof(T) == 1) {
    return &linked->bytes;
  } else {
    return &linked->words;
  }
#else
#ifdef NNPOOL_VECTOR_ISA
  static constexpr FixedEntries<T> native = q_format::make_entries<simd::Native, T>();
  if (isa != Isa::scalar) return &native;
#endif
  static constexpr FixedEntries<T> portable = q_format::make_entries<simd::Portable, T>();
  return &portable;
#endif
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
