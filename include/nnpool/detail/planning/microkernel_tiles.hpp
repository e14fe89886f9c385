// Validates a microkernel's tile, which is a layer without its channel count and strides. Those come with each call.
#pragma once

#include <cstdint>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/planning/prepare.hpp"

namespace nnpool::detail {

struct RowShape {
  std::int64_t rows, padding_rows, width;
};

inline namespace NNPOOL_FLAGS {

inline Status prepare_tile(const DescriptorFields& fields, const ElementType& type, Problem& problem) noexcept {
  PreparedLayer tile{};
  Dims output_shape;
  const Status status = prepare<Descriptors::plain, Extent::tile>(fields, type, tile, output_shape);
  problem = tile.problem;
  return status;
}

inline Status prepare_global(DescriptorFields fields, Op op, Layout layout, std::int64_t elements,
                             const ElementType& type, Problem& problem) noexcept {
  if (elements < 1) return invalid("elements: less than 1");
  if (elements > size_limit) return too_large("elements: greater than 2^31 - 1");
  fields.op = op;
  fields.layout = layout;
  fields.mode = Mode::global;
  fields.input_shape = layout == Layout::channels_first ? Dims{1, 1, elements} : Dims{1, elements, 1};
  return prepare_tile(fields, type, problem);
}

inline Status prepare_row(DescriptorFields fields, Op op, const RowShape& shape, const WindowFields& columns,
                          const ElementType& type, Problem& problem) noexcept {
  if (shape.rows < 1) return invalid("rows: less than 1");
  if (shape.width < 1) return invalid("width: less than 1");
  if (shape.padding_rows < 0) return invalid("padding_rows: negative");
  if (shape.rows > size_limit - shape.padding_rows) return too_large("rows: with padding_rows, greater than 2^31 - 1");
  if (shape.width > size_limit) return too_large("width: greater than 2^31 - 1");
  Axis x{};
  Status status = check_window(columns, 1);
  if (status) status = window_axis(columns, 0, shape.width, x);
  if (!status) return status;
  if (has_window_without_cells(x)) return refuse_empty_window(columns);
  fields.op = op;
  fields.mode = Mode::window;
  // The rows that the caller clipped away become padding below a single row of windows.
  fields.input_shape = {1, shape.rows, shape.width, 1};
  fields.window = Window({shape.rows + shape.padding_rows, x.kernel})
                      .stride({1, x.stride})
                      .dilation({1, larger<std::int64_t>(columns.dilation[0], 1)})
                      .padding({0, x.pad_begin}, {shape.padding_rows, x.pad_end})
                      .output_size({1, x.output})
                      .fields();
  return prepare_tile(fields, type, problem);
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
