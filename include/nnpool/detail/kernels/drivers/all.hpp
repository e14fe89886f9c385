// The definitions of everything in drivers.hpp.
#pragma once

#include "nnpool/detail/kernels/drivers/batches.hpp"
#include "nnpool/detail/kernels/drivers/chunks.hpp"
#include "nnpool/detail/kernels/drivers/packed.hpp"
#include "nnpool/detail/kernels/drivers/pixels.hpp"
#include "nnpool/detail/kernels/drivers/row_pairs.hpp"
#include "nnpool/detail/kernels/drivers/runs.hpp"
#include "nnpool/detail/kernels/drivers/separable.hpp"
#include "nnpool/detail/kernels/drivers/shapes.hpp"
#include "nnpool/detail/kernels/drivers/strips.hpp"
#include "nnpool/detail/kernels/drivers/transposed.hpp"
#include "nnpool/detail/kernels/drivers/wide.hpp"
