// One line of a case file.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cases/layer.hpp"

namespace nnpool::tools {

struct Case {
  Layer layer;
  bool must_be_refused = false;
  std::vector<double> input, output;  // stored values; a double holds those of every type
  Sizes output_shape;
  std::optional<Sizes> indices;
  double absolute_tolerance = 0;
  double relative_tolerance = 0;
};

// A file of layers may leave out the source, the input and the expected answer.
enum class Data { required, optional };

// Throws std::invalid_argument with the cause. Whether the call makes sense is left to the library.
Case parse_case(std::string_view line, Data data);

}  // namespace nnpool::tools
