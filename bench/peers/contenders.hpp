// Each function appends every way in which its library can compute a problem, which may be none.
#pragma once

#include <string>
#include <vector>

#include "problem.hpp"

namespace nnpool::peers {

// XNNPACK reads past its input by design, and the floor rounds its sizes up. Buffers have this much to spare.
inline constexpr std::size_t kSpareBytes = 4096;

void enter_floor(const Problem& problem, std::vector<Entry>& entries);
void enter_xnnpack(const Problem& problem, std::vector<Entry>& entries);
void enter_onednn(const Problem& problem, std::vector<Entry>& entries);
void enter_onnxruntime(const Problem& problem, std::vector<Entry>& entries);

std::string onednn_version();
std::string onnxruntime_version();

}  // namespace nnpool::peers
