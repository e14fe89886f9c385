// Which instruction sets the CPU runs, for nnpool::dispatch. Build with the program's baseline flags.
#ifndef NNPOOL_DISPATCH
#define NNPOOL_DISPATCH
#endif
#include "nnpool/isa.hpp"

#if defined(NNPOOL_X86)
#include <cpuid.h>
#ifdef NNPOOL_USE_CPUINFO
#include <cpuinfo.h>
#endif
#elif defined(NNPOOL_ARM) && !defined(__ARM_NEON)
#include <sys/auxv.h>
#endif

namespace nnpool::detail {
namespace {

constexpr unsigned bit_of(Isa isa) noexcept { return 1U << static_cast<unsigned>(isa); }

#if defined(NNPOOL_X86)
constexpr unsigned x86_sets(bool sse2, bool avx2) noexcept {
  return (sse2 ? bit_of(Isa::sse2) : 0) | (avx2 ? bit_of(Isa::avx2) : 0);
}

unsigned vector_sets() noexcept {
#ifdef NNPOOL_USE_CPUINFO
  // cpuinfo fails where /proc is not mounted.
  if (cpuinfo_initialize()) {
    return x86_sets(cpuinfo_has_x86_sse2(), cpuinfo_has_x86_avx2() && cpuinfo_has_x86_fma3() && cpuinfo_has_x86_f16c());
  }
#endif
  // clang 14's builtin does not know F16C.
  unsigned registers[4] = {};
  const bool f16c =
      __get_cpuid(1, &registers[0], &registers[1], &registers[2], &registers[3]) != 0 && (registers[2] & bit_F16C) != 0;
  __builtin_cpu_init();
  return x86_sets(__builtin_cpu_supports("sse2"),
                  __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && f16c);
}
#elif defined(__ARM_NEON)
unsigned vector_sets() noexcept { return bit_of(Isa::neon); }
#elif defined(NNPOOL_ARM)
unsigned vector_sets() noexcept {
  constexpr unsigned long hwcap_neon = 1UL << 12;
  return (getauxval(AT_HWCAP) & hwcap_neon) != 0 ? bit_of(Isa::neon) : 0;
}
#else
unsigned vector_sets() noexcept { return 0; }
#endif

}  // namespace

bool cpu_runs(Isa isa) noexcept {
  // Threads that race here store the same value. A guarded static would need the C++ run-time library.
  static unsigned cached = 0;
  unsigned sets = __atomic_load_n(&cached, __ATOMIC_RELAXED);
  if (sets == 0) {
    sets = bit_of(Isa::scalar) | vector_sets();
    __atomic_store_n(&cached, sets, __ATOMIC_RELAXED);
  }
  return static_cast<unsigned>(isa) <= static_cast<unsigned>(Isa::neon) && (sets & bit_of(isa)) != 0;
}

}  // namespace nnpool::detail
