// Times a layer and its two bounds, on one thread with a warm cache.
#pragma once

#include <algorithm>

#include "limits/workload.hpp"

namespace nnpool::bench {

// Each time is the least so far, in microseconds.
struct Timing {
  const char* kernel = "";
  double run = testing::kInfinity;
  double floor = testing::kInfinity;
  double arithmetic = testing::kInfinity;

  // No call is free, so 50 ns are allowed for making one.
  double limit() const { return std::max(floor, arithmetic) + 0.05; }
};

// Lowers the times that this pass beats. The layer runs on the best instruction set.
void measure(const Workload& workload, Timing& timing);

}  // namespace nnpool::bench
