// Each function adds one group of rows to Google Benchmark's registry. docs/tools.md lists their names.
#pragma once

#include <vector>

#include "cases/layer.hpp"

namespace nnpool::bench {

// Every layer in every type and layout, on each available instruction set.
void register_layers(const std::vector<tools::Layer>& layers);

void register_microkernels();

// Every entry of the kernel lists, in every type, on each available instruction set.
void register_kernels();

}  // namespace nnpool::bench
