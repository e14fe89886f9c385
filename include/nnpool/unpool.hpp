// The inverse of max pooling with indices.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/planning/element_type.hpp"
#include "nnpool/detail/planning/geometry.hpp"
#include "nnpool/detail/planning/index_numbering.hpp"
#include "nnpool/detail/planning/refusals.hpp"
#include "nnpool/dims.hpp"
#include "nnpool/status.hpp"

namespace nnpool {
namespace detail {

/// Dense tensors as groups x cells x lanes. Each (group, lane) is one plane: channels are the lanes of channels-last,
/// and part of the groups of channels-first.
struct UnpoolShape {
  std::int64_t groups, input_cells, output_cells, lanes;
  IndexNumbering numbering;
};

inline namespace NNPOOL_FLAGS {

inline Status resolve_unpool(Layout layout, const Dims& input, const Dims& output, std::int64_t element_bytes,
                             IndexBase base, UnpoolShape& shape) noexcept {
  const Status status = check_shape(Descriptor(Op::max, layout, input).fields());
  if (!status) return status;
  if (!is_enumerator(base, IndexBase::memory)) return invalid("index_base: not an IndexBase enumerator");
  const bool last = layout == Layout::channels_last;
  const std::size_t channel_axis = last ? input.size() - 1 : 1;
  if (output.size() != input.size() || output.overflowed()) return invalid("output_shape: its rank is not the input's");
  if (output[0] != input[0] || output[channel_axis] != input[channel_axis]) {
    return invalid("output_shape: its batch or channels differ from the input's");
  }
  if (!fits_memory(input, sizeof(std::int64_t))) {
    return too_large("input_shape: the indices span more bytes than std::ptrdiff_t holds");
  }
  if (!fits_memory(output, element_bytes)) {
    return too_large("output_shape: the tensor spans more bytes than std::ptrdiff_t holds");
  }
  shape = {last ? input[0] : input[0] * input[1], 1, 1, last ? input[channel_axis] : 1, {}};
  for (std::size_t axis = 1; axis < input.size(); ++axis) {
    if (axis == channel_axis) continue;
    if (input[axis] == 0) return invalid("input_shape: a spatial size is zero");
    if (output[axis] < 1) return invalid("output_shape: a spatial size is less than 1");
    if (output[axis] > size_limit) return too_large("output_shape: a size is greater than 2^31 - 1");
    shape.input_cells *= input[axis];
    shape.output_cells *= output[axis];
  }
  shape.numbering = number_indices(layout, output, base, {});
  return {};
}

/// The row-major position in its plane of the cell that an index names, or -1 if the plane has no such cell. `first`
/// is the index of the plane's first cell.
inline std::int64_t cell_of(const UnpoolShape& shape, std::int64_t first, std::int64_t index) noexcept {
  const IndexNumbering& n = shape.numbering;
  if (index < first) return -1;
  std::int64_t cell = index - first;
  // Among the bases that keep the order of the cells, only IndexBase::memory spaces them out.
  if (n.width == 0 && n.per_x > 1) {
    if (cell % n.per_x != 0) return -1;
    cell /= n.per_x;
  }
  if (cell >= shape.output_cells) return -1;
  if (n.width == 0) return cell;
  return (cell % n.per_y * n.height + cell % n.per_x / n.per_y) * n.width + cell / n.per_x;
}

/// Calls visit(input position, output position) in the input's order. Stops, and returns false, at the first index
/// that lies outside its plane.
template <class Index, class Visit>
bool visit_indices(const UnpoolShape& shape, const Index* indices, Visit visit) noexcept {
  std::ptrdiff_t position = 0;
  for (std::int64_t group = 0; group < shape.groups; ++group) {
    for (std::int64_t input_cell = 0; input_cell < shape.input_cells; ++input_cell) {
      for (std::int64_t lane = 0; lane < shape.lanes; ++lane, ++position) {
        const std::int64_t first = group * shape.numbering.per_plane + lane * shape.numbering.per_channel;
        const std::int64_t cell = cell_of(shape, first, indices[position]);
        if (cell < 0) return false;
        visit(position, static_cast<std::ptrdiff_t>((group * shape.output_cells + cell) * shape.lanes + lane));
      }
    }
  }
  return true;
}

template <class T, class Index>
Status unpool(Layout layout, const Dims& input_shape, const T* values, const Index* indices, const Dims& output_shape,
              T* output, T fill, IndexBase index_base) noexcept {
  UnpoolShape shape{};
  const Status status = resolve_unpool(layout, input_shape, output_shape, element_of<T>().bytes, index_base, shape);
  if (!status || shape.groups == 0 || shape.lanes == 0) return status;
  if (values == nullptr || indices == nullptr || output == nullptr) {
    return invalid("values, indices or output: the pointer is null");
  }
  if (!visit_indices(shape, indices, [](std::ptrdiff_t /*from*/, std::ptrdiff_t /*to*/) {})) {
    return invalid("indices: an index lies outside its own plane of the output");
  }
  const auto count = static_cast<std::ptrdiff_t>(output_shape.elements());
  for (std::ptrdiff_t i = 0; i < count; ++i) output[i] = fill;
  visit_indices(shape, indices, [=](std::ptrdiff_t from, std::ptrdiff_t to) { output[to] = values[from]; });
  return {};
}

}  // namespace NNPOOL_FLAGS
}  // namespace detail

inline namespace NNPOOL_FLAGS {

/// Sets every output to `fill`, then stores each value at its index; of values with the same index, the last wins.
///
/// All three tensors are dense and in `layout`, and `output` overlaps neither of the others. `indices` has the shape
/// of `values`, and counts cells of `output_shape` as run_with_indices does for an input of that shape. An index
/// outside its own plane, such as an empty window's -1, is refused before anything is written.
template <class T>
Status max_unpool(Layout layout, const Dims& input_shape, const T* values, const std::int64_t* indices,
                  const Dims& output_shape, T* output, std::common_type_t<T> fill = T{},
                  IndexBase index_base = IndexBase::plane) noexcept {
  return detail::unpool(layout, input_shape, values, indices, output_shape, output, fill, index_base);
}

/// The same with std::int32_t indices. Their type is deduced so that a literal nullptr picks the form above.
template <class T, class Index, std::enable_if_t<std::is_same_v<Index, std::int32_t>, int> = 0>
Status max_unpool(Layout layout, const Dims& input_shape, const T* values, const Index* indices,
                  const Dims& output_shape, T* output, std::common_type_t<T> fill = T{},
                  IndexBase index_base = IndexBase::plane) noexcept {
  return detail::unpool(layout, input_shape, values, indices, output_shape, output, fill, index_base);
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool
