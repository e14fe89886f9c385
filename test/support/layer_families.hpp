// One small layer for each family of shapes that the library has, or might have, a kernel for.
#pragma once

#include <cstdint>
#include <vector>

#include "nnpool/testing/layer.hpp"

namespace nnpool::testing {

// `length` goes where vectors run: it is the number of channels, or of outputs in a row, or of cells in a window's row.
std::vector<Layer> layer_families(Op op, std::int64_t length);

}  // namespace nnpool::testing
