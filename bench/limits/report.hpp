// The tables of `nnpool-bench --limits` and `--cliffs`, which go to standard output. docs/tools.md explains them.
#pragma once

#include <vector>

#include "limits/workload.hpp"

namespace nnpool::bench {

// Prints each layer's demand, and times nothing.
void list_workloads(const std::vector<Workload>& workloads);

// Prints a row for each layer, and then a summary of each group and each set.
void report_limits(const std::vector<Workload>& workloads, int passes);

}  // namespace nnpool::bench
