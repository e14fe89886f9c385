// What a layer asks of the machine, whichever kernel computes it.
#pragma once

#include <cstddef>

#include "limits/workload.hpp"

namespace nnpool::bench {

struct Demand {
  std::size_t bytes_read;     // The cells that a stride skips are left out.
  std::size_t bytes_written;  // This includes the indices.
  // The bytes that vector operations produce in an ideal kernel, which takes one axis at a time and shares work between
  // windows. Its loads, conversions, shuffles and borders cost nothing, so no real kernel is as quick.
  double bytes_computed;
};

Demand demand_of(const Workload& workload);

}  // namespace nnpool::bench
