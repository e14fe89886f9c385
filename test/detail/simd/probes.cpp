// The build defines NNPOOL_PROBES as the names of the probes that it compiled.
#include <vector>

#include "detail/simd/probe.hpp"

namespace nnpool::test {

extern const Probe NNPOOL_PROBES;

namespace {

template <class... Probes>
std::vector<const Probe*> those_that_run(const Probes&... built) {
  std::vector<const Probe*> probes;
  for (const Probe* probe : {&built...}) {
    if (isa_available(probe->isa)) probes.push_back(probe);
  }
  return probes;
}

}  // namespace

std::vector<const Probe*> available_probes() { return those_that_run(NNPOOL_PROBES); }

}  // namespace nnpool::test
