// Validates a CMSIS-NN call for the lean kernels. Where std::ptrdiff_t has 32 bits, it accepts just the layers that
// prepare() accepts, in a small part of the code. Products are bounded by dividing their limit, so none overflows.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/cmsis_layer.hpp"
#include "nnpool/detail/base/compiler.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_FLAGS {

/// Whether every size is positive, and the first and the last window each hold a cell. The others then do too.
NNPOOL_INLINE bool is_valid(const CmsisAxis& axis) noexcept {
  if (axis.input < 1 || axis.output < 1 || axis.stride < 1 || axis.padding < 0 || axis.kernel <= axis.padding)
    return false;
  const std::uint32_t last_start = as_size(axis.padding) + as_size(axis.input) - 1;
  return as_size(axis.output) - 1 <= last_start / as_size(axis.stride);
}

/// The taps of a window and the bytes of each tensor must fit std::int32_t. Zero channels excuse no other size.
NNPOOL_OUTLINE inline bool is_valid(const CmsisLayer& layer, std::uint32_t element_bytes) noexcept {
  if (layer.batch < 1 || layer.channels < 0 || layer.activation_min > layer.activation_max) return false;
  const CmsisAxis &y = layer.y, &x = layer.x;
  if (!is_valid(y) || !is_valid(x)) return false;
  constexpr std::uint32_t limit = INT32_MAX;
  const std::uint32_t channels = layer.channels == 0 ? 1 : as_size(layer.channels);
  const std::uint32_t most_pixels = limit / element_bytes / as_size(layer.batch) / channels;
  return as_size(x.kernel) <= limit / as_size(y.kernel) && as_size(x.input) <= most_pixels / as_size(y.input) &&
         as_size(x.output) <= most_pixels / as_size(y.output);
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
