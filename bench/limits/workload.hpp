// A layer that is timed beside its limit, and the sets of them.
#pragma once

#include <cstdint>
#include <nnpool/testing/layer.hpp>
#include <string>
#include <vector>

#include "cases/layer.hpp"

namespace nnpool::bench {

// The layers of this group are also timed with a window of 5, on the same tensor.
inline constexpr const char* kLargeGroup = "large";

struct Workload {
  std::string set;    // "tuned", "drawn", "cliffs" or "own"
  std::string group;  // a row of the summary
  const tools::DataType* type;
  testing::Layer layer;
  bool with_indices = false;
  bool with_nan = false;  // One element in the middle of the input is NaN.
  std::string name{};     // Only a layer from a file has one.

  // Says all that is needed to write the call, such as "drawn/clamp f32 last max 1x56x56x64 k3x3 s2x2 p1x1 clamp".
  std::string label() const;
};

// The layers of a file, each in every type and both layouts. The layout is the group.
std::vector<Workload> workloads_of(const std::vector<tools::Layer>& layers, const std::string& set);

// Plausible layers that no kernel was tuned on. A seed gives the same ones on every platform.
std::vector<Workload> drawn_workloads(std::uint64_t seed);

// Layers of real programs that lie one step off the usual ones, where a library of special cases is slow.
std::vector<Workload> cliff_workloads();

}  // namespace nnpool::bench
