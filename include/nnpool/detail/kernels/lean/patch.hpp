// The loop of the lean kernels, which serves every back end and operation. The lanes hold channels.
//
// Channels go in blocks of as many registers as the back end can spare, then of half as many, down to one register.
// The last register overlaps the one before it, so only a layer with fewer channels than lanes needs partial loads.
//
//   45 channels, 8 lanes, 4 registers:   [0 ......... 31] [32 .. 39]
//                                                            [37 .. 44]
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/lean/window.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace lean {

/// A rectangle of outputs whose windows have one shape, and hence one divisor. Steps are in bytes.
struct Patch {
  WindowShape window;
  /// These are the first cell of the first window, and that window's output.
  Address input, output;
  std::uint32_t rows, columns;
  /// These lead from one window to the next. A pixel has `window.column_step` bytes in the output too.
  Address input_row_step, input_column_step, output_row_step;
};

/// Pools `blocks` blocks of `Count` registers, from channel `first` on, in every window of the patch.
template <class Window, std::uint32_t Count, class Extent>
NNPOOL_OUTLINE void pool_blocks(const Patch& patch, std::uint32_t first, std::uint32_t blocks, Extent extent) noexcept {
  using T = typename Window::Element;
  constexpr Address block_bytes = Count * Window::Registers::lanes * sizeof(T);
  const Window window(patch.window);
  const Address input_column_step = patch.input_column_step, output_column_step = patch.window.column_step;
  Address input_row = patch.input + first * sizeof(T), output_row = patch.output + first * sizeof(T);
  std::uint32_t rows = patch.rows;
  do {
    const Address row_bytes = patch.columns * output_column_step;
    Address offset = 0;
    do {
      Address from = input_row + offset, to = output_row + offset;
      const Address end = to + row_bytes;
      do {
        window.template pool<Count>(from, pointer_to<T>(to), extent);
        from += input_column_step;
        to += output_column_step;
      } while (to != end);
      offset += block_bytes;
    } while (offset != blocks * block_bytes);
    input_row += patch.input_row_step;
    output_row += patch.output_row_step;
  } while (--rows != 0);
}

/// Pools the channels from `first` on, in blocks of at most `Count` registers.
template <class Window, std::uint32_t Count>
NNPOOL_INLINE void pool_channels(const Patch& patch, std::uint32_t first, std::uint32_t channels) noexcept {
  constexpr std::uint32_t lanes = Window::Registers::lanes;
  const std::uint32_t blocks = (channels - first) / (Count * lanes);
  if (blocks != 0) pool_blocks<Window, Count>(patch, first, blocks, Whole{});
  first += blocks * Count * lanes;
  if (first == channels) return;
  if constexpr (Count > 1) {
    pool_channels<Window, Count / 2>(patch, first, channels);
  } else if constexpr (lanes > 1) {
    if (channels > lanes) {
      pool_blocks<Window, 1>(patch, channels - lanes, 1, Whole{});
    } else {
      pool_blocks<Window, 1>(patch, 0, 1, Part{channels});
    }
  }
}

template <class Window>
NNPOOL_OUTLINE void pool_patch(const Patch& patch, std::uint32_t channels) noexcept {
  pool_channels<Window, Window::Registers::most_at_once>(patch, 0, channels);
}

}  // namespace lean
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
