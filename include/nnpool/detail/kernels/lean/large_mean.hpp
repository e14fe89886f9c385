// The mean of windows with more cells than the lanes can divide by, in 32-bit arithmetic at any size.
//
// The lanes sum one piece of a window at a time. Each channel keeps its total as a quotient and a remainder of the
// window's count of cells, so the total itself, which can need 47 bits, is never formed. Cells count up from the type's
// lowest value, so that no total is negative. The quotient is then a value of the type, and is kept in the output.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/lean/patch.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace lean {

/// The mean of one window, for a block of at most `most_channels` channels.
template <class T>
class LargeMean {
 public:
  static constexpr std::uint32_t lanes = Sums<T>::lanes;
  /// Each channel takes 4 bytes of stack.
  static constexpr std::uint32_t most_channels = smaller<std::uint32_t>(Sums<T>::most_at_once * lanes, 16);

  NNPOOL_INLINE LargeMean(T* means, std::uint32_t channels, std::uint32_t cells) noexcept
      : means_(means), channels_(channels), cells_(cells) {
    NNPOOL_KEEP_ROLLED
    for (std::uint32_t i = 0; i < channels; ++i) means[i] = lowest<T>;
  }

  /// A remainder and a piece's total are each below 2^31, so their sum fits.
  NNPOOL_OUTLINE void add(const WindowShape& piece, Address from) noexcept {
    if (channels_ == most_channels) {
      add_registers<most_channels / lanes>(piece, from, 0, Whole{});
    } else {
      std::uint32_t first = 0;
      NNPOOL_KEEP_ROLLED
      for (; first + lanes <= channels_; first += lanes) add_registers<1>(piece, from, first, Whole{});
      if constexpr (lanes > 1) {
        if (first != channels_) add_registers<1>(piece, from, first, Part{channels_ - first});
      }
    }
    const std::uint32_t bias = static_cast<std::uint32_t>(-lowest<T>) * piece.rows * piece.columns;
    T* const means = means_;
    const std::uint32_t channels = channels_, cells = cells_;
    NNPOOL_KEEP_ROLLED
    for (std::uint32_t i = 0; i < channels; ++i) {
      const std::uint32_t rest = remainders_[i] + bias;
      remainders_[i] = rest % cells;
      means[i] = static_cast<T>(means[i] + static_cast<std::int32_t>(rest / cells));
    }
  }

  /// Rounds to nearest. A tie goes up unless the mean is negative.
  NNPOOL_INLINE void finish() noexcept {
    NNPOOL_KEEP_ROLLED
    for (std::uint32_t i = 0; i < channels_; ++i) {
      if (2 * remainders_[i] + (means_[i] >= 0 ? 1 : 0) > cells_) ++means_[i];
    }
  }

 private:
  template <std::uint32_t Count, class Extent>
  NNPOOL_INLINE void add_registers(const WindowShape& piece, Address from, std::uint32_t first,
                                   Extent extent) noexcept {
    typename Sums<T>::Lanes sums[Count];
    sum_cells<T>(piece, from + first * sizeof(T), extent, sums);
    NNPOOL_UNROLL
    for (std::uint32_t i = 0; i < Count; ++i) Sums<T>::add_to(remainders_ + first + i * lanes, sums[i]);
  }

  std::uint32_t remainders_[most_channels] = {};
  T* means_;
  std::uint32_t channels_, cells_;
};

/// The time goes into the windows themselves, so this loop need not be tight.
template <class T>
NNPOOL_OUTLINE void average_large_windows(const Patch& patch, std::uint32_t channels) noexcept {
  constexpr std::uint32_t block = LargeMean<T>::most_channels;
  const WindowShape& window = patch.window;
  const std::uint32_t cells = window.rows * window.columns;
  WindowShape piece = window;
  for (std::uint32_t index = 0; index < patch.rows * patch.columns; ++index) {
    for (std::uint32_t first = 0; first < channels; first += block) {
      const std::uint32_t y = index / patch.columns, x = index % patch.columns;
      const Address from = patch.input + y * patch.input_row_step + x * patch.input_column_step + first * sizeof(T);
      const Address to = patch.output + y * patch.output_row_step + x * window.column_step + first * sizeof(T);
      LargeMean<T> mean(pointer_to<T>(to), smaller(channels - first, block), cells);
      // A piece is as many whole rows as fit, or else a part of one row.
      for (std::uint32_t done = 0; done < cells; done += piece.rows * piece.columns) {
        const std::uint32_t row = done / window.columns, column = done % window.columns;
        piece.columns = smaller(window.columns - column, most_summed_cells<T>);
        piece.rows = bounded<std::uint32_t>(most_summed_cells<T> / window.columns, 1, window.rows - row);
        mean.add(piece, from + row * window.row_step + column * window.column_step);
      }
      mean.finish();
    }
  }
}

}  // namespace lean
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
