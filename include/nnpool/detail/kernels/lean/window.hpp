// The max and the mean of one window, for one block of channels.
//
// Each class is made from a window's shape. Its pool<Count>(from, to, extent) reads Count registers of
// channels from every cell, starting at `from`, and writes their outputs at `to`.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/simd/lean/lanes.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace lean {

/// The loops step one cell or row past the tensor before they stop, which an integer may do and a pointer may not.
using Address = std::uintptr_t;

template <class T>
NNPOOL_INLINE T* pointer_to(Address address) noexcept {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <class T>
inline constexpr std::int32_t lowest = sizeof(T) == 1 ? INT8_MIN : INT16_MIN;
template <class T>
inline constexpr std::int32_t greatest = sizeof(T) == 1 ? INT8_MAX : INT16_MAX;

/// The cells of a window that lie within the input, of which there is at least one. Steps are in bytes.
struct WindowShape {
  std::uint32_t rows, columns;
  Address row_step, column_step;
};

/// Calls visit(cell) with a pointer to each cell. The loops compare addresses, which spares two counters.
template <class T, class Visit>
NNPOOL_INLINE void for_each_cell(const WindowShape& shape, Address cell, Visit visit) noexcept {
  const Address row_bytes = shape.columns * shape.column_step;
  const Address end = cell + shape.rows * shape.row_step;
  do {
    const Address row_end = cell + row_bytes;
    do {
      visit(pointer_to<const T>(cell));
      cell += shape.column_step;
      keep_in_register(cell);
    } while (cell != row_end);
    cell += shape.row_step - row_bytes;
  } while (cell != end);
}

/// Sets `sums` to those of a window of at most most_summed_cells<T> cells.
template <class T, std::uint32_t Count, class Extent>
NNPOOL_INLINE void sum_cells(const WindowShape& shape, Address from, Extent extent,
                             typename Sums<T>::Lanes (&sums)[Count]) noexcept {
  NNPOOL_UNROLL
  for (std::uint32_t i = 0; i < Count; ++i) sums[i] = typename Sums<T>::Lanes{};
  for_each_cell<T>(shape, from, [&](const T* cell) NNPOOL_ALWAYS_INLINE {
    NNPOOL_UNROLL
    for (std::uint32_t i = 0; i < Count; ++i) sums[i] = Sums<T>::add(sums[i], cell + i * Sums<T>::lanes, extent);
  });
}

template <class T>
class WindowMax {
 public:
  using Element = T;
  using Registers = Cells<T>;

  NNPOOL_INLINE explicit WindowMax(const WindowShape& shape) noexcept : shape_(shape) {}

  template <std::uint32_t Count, class Extent>
  NNPOOL_INLINE void pool(Address from, T* to, Extent extent) const noexcept {
    typename Registers::Lanes best[Count];
    NNPOOL_UNROLL
    for (std::uint32_t i = 0; i < Count; ++i) best[i] = Registers::splat(lowest<T>);
    for_each_cell<T>(shape_, from, [&](const T* cell) NNPOOL_ALWAYS_INLINE {
      NNPOOL_UNROLL
      for (std::uint32_t i = 0; i < Count; ++i)
        best[i] = Registers::larger_of(best[i], Registers::load(cell + i * Registers::lanes, extent));
    });
    NNPOOL_UNROLL
    for (std::uint32_t i = 0; i < Count; ++i) Registers::store(to + i * Registers::lanes, best[i], extent);
  }

 private:
  WindowShape shape_;
};

/// The mean of at most most_divided_cells<T> cells.
template <class T>
class WindowMean {
 public:
  using Element = T;
  using Registers = Sums<T>;

  NNPOOL_INLINE explicit WindowMean(const WindowShape& shape) noexcept
      : shape_(shape), reciprocal_(Registers::reciprocal(shape.rows * shape.columns)) {}

  template <std::uint32_t Count, class Extent>
  NNPOOL_INLINE void pool(Address from, T* to, Extent extent) const noexcept {
    typename Registers::Lanes sums[Count];
    sum_cells<T>(shape_, from, extent, sums);
    NNPOOL_UNROLL
    for (std::uint32_t i = 0; i < Count; ++i)
      Registers::store_mean(to + i * Registers::lanes, sums[i], reciprocal_, extent);
  }

 private:
  WindowShape shape_;
  std::int32_t reciprocal_;
};

}  // namespace lean
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
