// Each function appends every way in which its library can compute a problem, which may be none.
#pragma once

#include <string>
#include <vector>

#include "bare_loops.hpp"
#include "problem.hpp"

namespace nnpool::peers {

// XNNPACK reads past its input by design, and the floor rounds its sizes up. Buffers have this much to spare.
inline constexpr std::size_t kSpareBytes = 4096;
static_assert(kSpareBytes >= bench::kFloorSpareBytes);

// A peer may pool a channels-first tensor with its channels-last kernel, between two transposes of its own that are
// timed too. That route enters as a library of this suffix, because three steps have a greater overhead than one.
inline constexpr const char* kTransposed = " (transposed)";

void enter_xnnpack(const Problem& problem, std::vector<Entry>& entries);
void enter_onednn(const Problem& problem, std::vector<Entry>& entries);
void enter_onnxruntime(const Problem& problem, std::vector<Entry>& entries);

std::string onednn_version();
std::string onnxruntime_version();

}  // namespace nnpool::peers
