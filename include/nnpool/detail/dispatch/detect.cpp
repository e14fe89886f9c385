// Which features the CPU has, for nnpool::dispatch. Build with the program's baseline flags.
#include <atomic>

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

#if defined(NNPOOL_X86)
constexpr unsigned x86_features(bool sse2, bool avx2, bool fma, bool f16c) noexcept {
  return (sse2 ? has_sse2 : 0U) | (avx2 ? has_avx2 : 0U) | (fma ? has_fma : 0U) | (f16c ? has_f16c : 0U);
}

/// Whether the operating system saves the SSE and AVX registers. Needs OSXSAVE.
bool saves_avx_state() noexcept {
  unsigned low = 0;
  unsigned high = 0;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return (low & 6) == 6;
}

/// __builtin_cpu_supports would add 5 KB and a constructor to every program, and clang 14's does not know F16C.
unsigned features_from_cpuid() noexcept {
  struct {
    unsigned a, b, c, d;
  } basic{}, extended{};
  __get_cpuid(1, &basic.a, &basic.b, &basic.c, &basic.d);
  __get_cpuid_count(7, 0, &extended.a, &extended.b, &extended.c, &extended.d);
  const bool avx = (basic.c & bit_AVX) != 0 && (basic.c & bit_OSXSAVE) != 0 && saves_avx_state();
  return x86_features((basic.d & bit_SSE2) != 0, avx && (extended.b & bit_AVX2) != 0, avx && (basic.c & bit_FMA) != 0,
                      avx && (basic.c & bit_F16C) != 0);
}

unsigned detect_features() noexcept {
#ifdef NNPOOL_USE_CPUINFO
  // cpuinfo fails where /proc is not mounted.
  if (cpuinfo_initialize()) {
    return x86_features(cpuinfo_has_x86_sse2(), cpuinfo_has_x86_avx2(), cpuinfo_has_x86_fma3(), cpuinfo_has_x86_f16c());
  }
#endif
  return features_from_cpuid();
}
#elif defined(NNPOOL_ARM) && defined(__ARM_NEON)
unsigned detect_features() noexcept { return has_neon; }
#elif defined(NNPOOL_ARM)
unsigned detect_features() noexcept {
  constexpr unsigned long hwcap_neon = 1UL << 12;
  return (getauxval(AT_HWCAP) & hwcap_neon) != 0 ? has_neon : 0U;
}
#else
unsigned detect_features() noexcept { return 0; }
#endif

constexpr unsigned not_detected = ~0U;
/// Threads that race to set this store the same value. A guarded static would need the C++ run-time library.
std::atomic<unsigned> cached_features{not_detected};

}  // namespace

unsigned cpu_features() noexcept {
  unsigned features = cached_features.load(std::memory_order_relaxed);
  if (features == not_detected) {
    features = detect_features();
    cached_features.store(features, std::memory_order_relaxed);
  }
  return features;
}

}  // namespace nnpool::detail
