// Pooling as one would first write it: a loop over the outputs, round a loop over each window's cells.
#pragma once

#include <functional>

#include "cases/layer.hpp"

namespace nnpool::bench {

using NestedLoop = std::function<void(const void* input, void* output)>;

// The loop for a max, an average or an L2 norm with no dilation, clamp or quantisation. It promises less than nnpool
// does: a max may drop a NaN, floats are summed in one chain, and an integer's tie goes away from zero.
NestedLoop nested_loop(const tools::Layer& layer);

}  // namespace nnpool::bench
