// The layers that the benchmarks and the demo time.
#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <vector>

#include "cases/layer.hpp"

namespace nnpool::tools {

// The most elements in the input, or the output, of a layer that is to be timed: 1 GiB of f32.
inline constexpr std::int64_t kLargestTensor = std::int64_t{1} << 28;

// Reads a case file, less the cases that must be refused. Throws std::invalid_argument with file, line and cause if a
// line is malformed, refused by the library or too large, or if no layer is left.
std::vector<Layer> read_layers(std::istream& stream, const std::string& name);

// Those of bench/layers.jsonl, which the build embeds.
std::vector<Layer> built_in_layers();

// The layer in every type and both layouts, less the forms that the library refuses.
std::vector<Layer> in_every_form(const Layer& layer);

}  // namespace nnpool::tools
