// Compares layers of one family with the reference, under drawn options, views, data and splits.
#pragma once

#include <string>

#include "support/compare.hpp"
#include "support/random_call.hpp"

namespace nnpool::testing {

// Gives its shape to a layer that has an operation, a layout and a rank. It may change those too.
using DrawShape = void (*)(Random&, Layer&);

// Returns the first fault, or nothing. NNPOOL_GENERAL_LAYERS sets the number of layers.
std::string compare_drawn_layers(DrawShape draw, const TestedType& type, Coverage* coverage = nullptr);

}  // namespace nnpool::testing
