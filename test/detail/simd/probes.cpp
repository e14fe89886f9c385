#include <vector>

#include "detail/simd/probe.hpp"

namespace nnpool::test {

std::vector<const Probe*> available_probes() {
#if defined(NNPOOL_X86)
  const Probe* const built[] = {&scalar_probe, &sse2_probe, &avx2_probe, &avx2_alone_probe};
#elif defined(NNPOOL_ARM)
  const Probe* const built[] = {&scalar_probe, &neon_probe};
#else
  const Probe* const built[] = {&scalar_probe};
#endif
  std::vector<const Probe*> probes;
  for (const Probe* probe : built) {
    if (isa_available(probe->isa)) probes.push_back(probe);
  }
  return probes;
}

}  // namespace nnpool::test
