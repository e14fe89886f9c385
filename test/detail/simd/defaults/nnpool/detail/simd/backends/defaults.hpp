// A back end with no operation of its own, which keeps the defaults of generic.hpp under test. The build defines
// NNPOOL_XSIMD_ARCH.
#pragma once

#include "nnpool/detail/simd/backends/xsimd_batch.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

struct Native : NativeDefaults {};

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
