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

unsigned detect_features() noexcept {
#ifdef NNPOOL_USE_CPUINFO
  // cpuinfo fails where /proc is not mounted.
  if (cpuinfo_initialize()) {
    return x86_features(cpuinfo_has_x86_sse2(), cpuinfo_has_x86_avx2(), cpuinfo_has_x86_fma3(), cpuinfo_has_x86_f16c());
  }
#endif
  // clang 14's builtin does not know F16C.
  unsigned registers[4] = {};
  const bool f16c =
      __get_cpuid(1, &registers[0], &registers[1], &registers[2], &registers[3]) != 0 && (registers[2] & bit_F16C) != 0;
  __builtin_cpu_init();
  return x86_features(__builtin_cpu_supports("sse2"), __builtin_cpu_supports("avx2"), __builtin_cpu_supports("fma"),
                      f16c);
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
