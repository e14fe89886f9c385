// The instruction sets, and which of them this program can run.
#pragma once

#include "nnpool/detail/base/target.hpp"

namespace nnpool {

/// Enumerators are only ever appended. With nnpool::dispatch, `avx2` needs FMA and F16C too.
enum class Isa { scalar, sse2, avx2, neon };
inline constexpr Isa all_isas[] = {Isa::scalar, Isa::sse2, Isa::avx2, Isa::neon};

#ifdef NNPOOL_DISPATCH
namespace detail {
/// Defined in detail/dispatch/detect.cpp.
bool cpu_runs(Isa isa) noexcept;
}  // namespace detail
#endif

inline namespace NNPOOL_FLAGS {

/// With nnpool::dispatch: whether the CPU has `isa`. With the headers alone: whether it is scalar, or the best that
/// this file's compiler flags allow.
inline bool isa_available(Isa isa) noexcept {
#if defined(NNPOOL_DISPATCH)
  return detail::cpu_runs(isa);
#elif defined(NNPOOL_VECTOR_ISA)
  return isa == Isa::scalar || isa == Isa::NNPOOL_VECTOR_ISA;
#else
  return isa == Isa::scalar;
#endif
}

inline Isa best_isa() noexcept {
  constexpr Isa fastest_first[] = {Isa::avx2, Isa::sse2, Isa::neon};
  for (const Isa isa : fastest_first) {
    if (isa_available(isa)) return isa;
  }
  return Isa::scalar;
}

constexpr const char* isa_name(Isa isa) noexcept {
  switch (isa) {
    case Isa::scalar:
      return "scalar";
    case Isa::sse2:
      return "sse2";
    case Isa::avx2:
      return "avx2";
    case Isa::neon:
      return "neon";
  }
  return "unknown";
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool
