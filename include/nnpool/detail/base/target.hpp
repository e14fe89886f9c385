// Include base/compiler.hpp instead, and simd/select.hpp for NNPOOL_VECTOR_ISA.
#pragma once

#include "nnpool/detail/base/compiler.hpp"
#include "nnpool/detail/simd/select.hpp"
