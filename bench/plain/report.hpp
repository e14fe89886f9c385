// The report of `nnpool-bench --plain`.
#pragma once

#include <string>

namespace nnpool::bench {

// Times the scalar back end beside the nested loop, on each form of the built-in layers whose label `filter` matches.
// Throws if none does, or if the two give different outputs.
void report_plain(const std::string& filter, int passes);

}  // namespace nnpool::bench
