// Which cells a window holds, and the other small things that every kernel needs.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/kernels/drivers.hpp"
#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

#ifdef NNPOOL_VECTOR_ISA
static_assert(simd::vector_bytes <= widest_vector_bytes && simd::vector_bytes <= channel_granule_bytes);

/// The least used code gives up its fastest loops, to keep the library small.
template <class T>
inline constexpr bool favours_size = sizeof(T) == 2 && simd::Native::is_fallback;
#endif

/// How finely a kernel's work may be divided, unless it says otherwise. See Kernel.
struct Divisible {
  static Granules granules(const Problem&) noexcept { return finest_granules(); }
};

NNPOOL_INLINE bool is_interior(const Axis& axis, Offset output) {
  return output >= axis.interior_begin && output < axis.interior_end;
}

/// Whether the axis has several windows, one cell apart.
NNPOOL_INLINE bool slides(const Axis& axis) {
  return !axis.adaptive && axis.stride == 1 && axis.dilation == 1 && axis.output > 1;
}

/// Where is_walkable: whether the middle tap of three is always a cell.
NNPOOL_INLINE bool has_sure_centre(const Axis& axis) {
  return (axis.output - 1) * axis.stride - axis.pad_begin < axis.input - 1;
}

NNPOOL_INLINE bool has_dense_rows(const Problem& p) {
  return p.x.input_step == p.channels && p.x.output_step == p.channels;
}

/// Whether a plane has one window, which is all its pixels, evenly spaced.
NNPOOL_INLINE bool is_one_line(const Problem& p) {
  return p.taps == p.x.input && p.taps == p.x.kernel && p.z.output * p.y.output * p.x.output == 1 &&
         is_all_interior(p.x);
}

NNPOOL_INLINE Taps whole_taps(const Axis& axis, Offset first = 0) {
  const auto kernel = static_cast<std::int32_t>(axis.kernel);
  return {first, kernel, kernel};
}

NNPOOL_INLINE Taps taps_at(const Axis& axis, Offset output) {
  if (!is_interior(axis, output)) return border_taps(axis, output);
  return whole_taps(axis, static_cast<Offset>(std::int64_t{output} * axis.stride - axis.pad_begin));
}

/// Where the outputs from `output` on, below `end`, stop having windows of one shape, a stride apart.
NNPOOL_INLINE Offset end_of_alike(const Axis& axis, Offset output, Offset end) {
  return is_interior(axis, output) ? smaller(end, axis.interior_end) : output + 1;
}

NNPOOL_INLINE Footprint footprint_of(const Cells& c) {
  return {{c.z.cells, c.y.cells, c.x.cells}, c.z.counted * c.y.counted * c.x.counted};
}
NNPOOL_INLINE Offset rows_of(const Cells& c) { return Offset{c.z.cells} * c.y.cells; }

/// Of the first cell, from the start of its plane.
NNPOOL_INLINE Offset offset_of(const Problem& p, const Cells& c) {
  return c.z.first * p.z.input_step + c.y.first * p.y.input_step + c.x.first * p.x.input_step;
}

/// Calls visit(offset from the first cell) for each row of the window, in order.
template <class Visitor>
NNPOOL_INLINE void for_each_row(const Problem& p, const Cells& c, const Visitor& visit) {
  for (Offset slice = 0; slice < c.z.cells; ++slice) {
    for (Offset row = 0; row < c.y.cells; ++row) visit(slice * p.z.tap_step + row * p.y.tap_step);
  }
}

/// With fewer channels than lanes: the windows whose first pixels fit in one vector.
NNPOOL_INLINE Offset windows_per_vector(const Problem& p, Offset lanes) {
  return (lanes / p.channels - 1) / p.x.stride + 1;
}

/// And the output elements that one vector of stride-1 results then holds.
NNPOOL_INLINE Offset elements_per_vector(const Problem& p, Offset lanes) {
  return p.x.stride > 1 ? windows_per_vector(p, lanes) * p.channels : lanes;
}

NNPOOL_INLINE std::int64_t extent_of(const Axis& axis) { return (axis.kernel - std::int64_t{1}) * axis.dilation + 1; }

/// Stands in for an axis that the kernel reduces separately.
inline constexpr Taps one_tap = {0, 1, 1};

NNPOOL_INLINE Offset length(const Span& span) { return span.end - span.begin; }

/// Up to `size` of the last `left` of `span`. Counting down cannot overflow, however near its limit the span ends.
NNPOOL_INLINE Span next_piece(const Span& span, Offset left, Offset size) {
  return {span.end - left, span.end - larger<Offset>(left - size, 0)};
}

/// The size of the fewest near-equal pieces, none over `most`, that make up `size`.
NNPOOL_INLINE Offset even_share(Offset size, Offset most) { return (size - 1) / ((size - 1) / most + 1) + 1; }

NNPOOL_INLINE Offset output_offset(const Problem& p, Offset plane, Offset z, Offset y, Offset x) {
  return plane * p.output_plane_step + z * p.z.output_step + y * p.y.output_step + x * p.x.output_step;
}

/// Calls visit(cells, z, y) for each output row of one plane of the box. cells.x is `one_tap`.
template <class Visitor>
NNPOOL_INLINE void for_each_output_row(const Problem& p, const Box& box, const Visitor& visit) {
  for (Offset z = box.z.begin; z < box.z.end; ++z) {
    const Taps depth = taps_at(p.z, z);
    for (Offset y = box.y.begin; y < box.y.end; ++y) visit(Cells{depth, taps_at(p.y, y), one_tap}, z, y);
  }
}

/// Calls visit(cells, input, output, pixels) for each stretch of neighbouring pixels whose windows are alike, with
/// the first one's window, and the offsets of its first cell and its output in channel 0.
template <class Visitor>
NNPOOL_INLINE void for_each_stretch(const Problem& p, const Box& box, const Visitor& visit) {
  for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
    for_each_output_row(p, box, [&](const Cells& outer, Offset z, Offset y) NNPOOL_ALWAYS_INLINE {
      for (Offset x = box.x.begin, pixels = 0; x < box.x.end; x += pixels) {
        const Cells cells = {outer.z, outer.y, taps_at(p.x, x)};
        pixels = end_of_alike(p.x, x, box.x.end) - x;
        visit(cells, plane * p.input_plane_step + offset_of(p, cells), output_offset(p, plane, z, y, x), pixels);
      }
    });
  }
}

/// Where every window is whole: calls visit(input, output) for each slice of the box, with the offsets of the first
/// cell and the output of its first pixel and channel.
template <class Visitor>
NNPOOL_INLINE void for_each_plain_slice(const Problem& p, const Box& box, const Visitor& visit) {
  for (Offset plane = box.planes.begin, z = box.z.begin;;) {
    visit(plane * p.input_plane_step + z * p.z.window_step + box.y.begin * p.y.window_step +
              box.x.begin * p.x.window_step + box.channels.begin,
          output_offset(p, plane, z, box.y.begin, box.x.begin) + box.channels.begin);
    if (++z < box.z.end) continue;
    if (++plane == box.planes.end) return;
    z = box.z.begin;
  }
}

/// `count` elements of `bytes` each further on.
NNPOOL_INLINE const void* advanced(const void* from, Offset count, Offset bytes) {
  return static_cast<const char*>(from) + count * bytes;
}
NNPOOL_INLINE void* advanced(void* from, Offset count, Offset bytes) {
  return static_cast<char*>(from) + count * bytes;
}

/// `pointer`, hidden from the optimiser. In a loop, what is loaded at offsets from it then takes an indexed address.
/// Left to itself the compiler keeps a moving pointer for each offset, and runs out of registers.
template <class T>
NNPOOL_INLINE T* as_base(T* pointer) {
  __asm__("" : "+r"(pointer));
  return pointer;
}

/// An address for simd::prefetch, which may lie outside the tensor.
template <class T>
NNPOOL_INLINE std::uintptr_t address_of(const T* from, Offset ahead) {
  return reinterpret_cast<std::uintptr_t>(from) + static_cast<std::uintptr_t>(ahead) * sizeof(T);
}

/// Whether a kernel that jumps about should prefetch. That costs a tenth or more while the tensors are in the
/// last-level cache, of which `cache_bytes` can be counted on, and saves a third or more beyond it.
NNPOOL_INLINE bool outgrows_caches(const Problem& p, Offset element_bytes, Offset cache_bytes = 8 << 20) {
  return p.planes * p.input_plane_step > cache_bytes / element_bytes - p.planes * p.output_plane_step;
}

template <class T>
NNPOOL_INLINE void copy_elements(T* to, const T* from, Offset count) {
  __builtin_memcpy(static_cast<void*>(to), from, static_cast<std::size_t>(count) * sizeof(T));
}

/// A C array sized by an Offset. std::array's members would be shared with other translation units.
template <class V, Offset Count>
using Array = V[static_cast<std::size_t>(Count)];

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
