// The lean kernels: max and average of dense N,H,W,C integers, for cores with little flash and stack.
//
// They use no floating point, no 64-bit division and no tile. A layer is cut into patches whose windows have one shape:
// the interior is one patch, and each distinct overlap with the padding makes more. A clamp is a pass of its own over
// the output, so that the many layers without one pay nothing for it.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/cmsis_layer.hpp"
#include "nnpool/detail/kernels/lean/large_mean.hpp"
#include "nnpool/detail/kernels/lean/patch.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace lean {

enum class Pooling { max, average };

/// Consecutive windows on one axis that hold `cells` cells each. The first begins at `first_cell`.
struct Run {
  std::uint32_t first_cell, cells, windows;
};

/// The run that begins at window `index`. A window that reaches into the padding is a run of its own.
NNPOOL_INLINE Run run_from(const CmsisAxis& axis, std::uint32_t index) noexcept {
  const std::uint32_t padded_start = index * as_size(axis.stride), padding = as_size(axis.padding);
  const std::uint32_t kernel = as_size(axis.kernel), input = as_size(axis.input);
  if (padded_start < padding) return {0, smaller(kernel - (padding - padded_start), input), 1};
  const std::uint32_t start = padded_start - padding, room = input - start;
  if (room <= kernel) return {start, room, 1};
  return {start, kernel, smaller((room - kernel) / as_size(axis.stride) + 1, as_size(axis.output) - index)};
}

template <class T, class Extent>
NNPOOL_INLINE void clamp_lanes(T* values, typename Cells<T>::Lanes low, typename Cells<T>::Lanes high,
                               Extent extent) noexcept {
  using Registers = Cells<T>;
  Registers::store(values, Registers::smaller_of(Registers::larger_of(Registers::load(values, extent), low), high),
                   extent);
}

/// Bounds beyond the type act as the type's own.
template <class T>
NNPOOL_OUTLINE void clamp_output(T* values, const T* end, const CmsisLayer& layer) noexcept {
  constexpr std::uint32_t lanes = Cells<T>::lanes;
  const auto low = Cells<T>::splat(static_cast<T>(bounded(layer.activation_min, lowest<T>, greatest<T>)));
  const auto high = Cells<T>::splat(static_cast<T>(bounded(layer.activation_max, lowest<T>, greatest<T>)));
  const std::uint32_t rest = static_cast<std::uint32_t>(end - values) % lanes;
  for (; values != end - rest; values += lanes) clamp_lanes(values, low, high, Whole{});
  if constexpr (lanes > 1) {
    if (rest != 0) clamp_lanes(values, low, high, Part{rest});
  }
}

/// The layer must be one that is_valid accepts, with at least one channel.
template <Pooling pooling, class T>
NNPOOL_INLINE void pool_layer(const CmsisLayer& layer, const T* input, T* output) noexcept {
  const std::uint32_t channels = as_size(layer.channels);
  const Address pixel_bytes = channels * sizeof(T), row_bytes = as_size(layer.x.input) * pixel_bytes;
  Patch patch;
  patch.window.column_step = pixel_bytes;
  patch.window.row_step = row_bytes;
  patch.input_column_step = as_size(layer.x.stride) * pixel_bytes;
  patch.input_row_step = as_size(layer.y.stride) * row_bytes;
  patch.output_row_step = as_size(layer.x.output) * pixel_bytes;

  Address image = address_of(input, 0), output_row = address_of(output, 0);
  for (std::int32_t n = 0; n < layer.batch; ++n, image += as_size(layer.y.input) * row_bytes) {
    for (std::uint32_t y = 0; y < as_size(layer.y.output); y += patch.rows) {
      const Run down = run_from(layer.y, y);
      patch.rows = down.windows;
      for (std::uint32_t x = 0; x < as_size(layer.x.output); x += patch.columns) {
        const Run across = run_from(layer.x, x);
        // The rows of a window as wide as the input adjoin, so they make one long row.
        const bool adjoin = across.cells == as_size(layer.x.input);
        patch.window.rows = adjoin ? 1 : down.cells;
        patch.window.columns = adjoin ? down.cells * across.cells : across.cells;
        patch.columns = across.windows;
        patch.input = image + down.first_cell * row_bytes + across.first_cell * pixel_bytes;
        patch.output = output_row + x * pixel_bytes;
        if constexpr (pooling == Pooling::max) {
          pool_patch<WindowMax<T>>(patch, channels);
        } else if (down.cells * across.cells <= most_divided_cells<T>) {
          pool_patch<WindowMean<T>>(patch, channels);
        } else {
          average_large_windows<T>(patch, channels);
        }
      }
      output_row += patch.rows * patch.output_row_step;
    }
  }
  if (layer.activation_min > lowest<T> || layer.activation_max < greatest<T>)
    clamp_output(output, pointer_to<const T>(output_row), layer);
}

}  // namespace lean
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
