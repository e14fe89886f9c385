// The arguments of a CMSIS-NN call, as the caller gave them.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/compiler.hpp"

namespace nnpool::detail {

/// The padding is that of the begin side, and the output size implies the end.
struct CmsisAxis {
  std::int32_t input, output, kernel, stride, padding;
};

struct CmsisLayer {
  std::int32_t batch, channels;
  CmsisAxis y, x;
  std::int32_t activation_min, activation_max;
};

inline namespace NNPOOL_FLAGS {

/// `size` must not be negative.
NNPOOL_INLINE std::uint32_t as_size(std::int32_t size) noexcept { return static_cast<std::uint32_t>(size); }

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
