// Layers validated without their channel count and strides, which a microkernel's caller gives with each call.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/planning/execute.hpp"
#include "nnpool/detail/planning/prepare.hpp"

namespace nnpool::detail {

struct UnboundLayer {
  Problem problem;
  Quantization input_quantization, output_quantization;
  Convention convention;
};

struct RowShape {
  std::int64_t rows, padding_rows, width;
};

struct RowStrides {
  std::size_t input_row, input_pixel, output_pixel;
};

inline namespace NNPOOL_FLAGS {

inline Status prepare_unbound(const DescriptorFields& fields, const ElementType& type, UnboundLayer& layer) noexcept {
  PreparedLayer tile{};
  Dims output_shape;
  const Status status = prepare(fields, type, Extent::tile, tile, output_shape);
  layer = {tile.problem, fields.input_quantization, fields.output_quantization, fields.convention};
  return status;
}

inline Status prepare_global(DescriptorFields fields, Op op, Layout layout, std::int64_t elements,
                             const ElementType& type, UnboundLayer& layer) noexcept {
  if (elements < 1) return invalid("elements: less than 1");
  if (elements > size_limit) return too_large("elements: greater than 2^31 - 1");
  fields.op = op;
  fields.layout = layout;
  fields.mode = Mode::global;
  fields.input_shape = layout == Layout::channels_first ? Dims{1, 1, elements} : Dims{1, elements, 1};
  return prepare_unbound(fields, type, layer);
}

inline Status prepare_row(DescriptorFields fields, Op op, const RowShape& shape, const WindowFields& columns,
                          const ElementType& type, UnboundLayer& layer) noexcept {
  if (shape.rows < 1) return invalid("rows: less than 1");
  if (shape.width < 1) return invalid("width: less than 1");
  if (shape.padding_rows < 0) return invalid("padding_rows: negative");
  if (shape.rows > size_limit - shape.padding_rows) return too_large("rows: with padding_rows, greater than 2^31 - 1");
  if (shape.width > size_limit) return too_large("width: greater than 2^31 - 1");
  Axis x{};
  Status status = check_window(columns, 1);
  if (status) status = window_axis(columns, 0, shape.width, x);
  if (!status) return status;
  fields.op = op;
  fields.mode = Mode::window;
  fields.input_shape = {1, shape.rows, shape.width, 1};
  fields.window = Window({shape.rows + shape.padding_rows, x.kernel})
                      .stride({1, x.stride})
                      .dilation({1, larger<std::int64_t>(columns.dilation[0], 1)})
                      .padding({0, x.pad_begin}, {shape.padding_rows, x.pad_end})
                      .output_size({1, x.output})
                      .fields();
  return prepare_unbound(fields, type, layer);
}

/// For a problem whose channels, planes and x steps are set, and its y steps if it has several rows.
inline void run_rebound(Problem& p, const KernelTable& table, const void* input, void* output) noexcept {
  if (p.planes == 0 || p.channels == 0) return;
  derive_fields(p);
  run_job(table, select_kernel(p, table), p, {input, output, whole_box(p), nullptr, 0});
}

/// Gives the axes outside x, which have one output each, steps as tight as `row_step` allows.
inline void nest_steps(Problem& p, Offset row_step) noexcept {
  p.y.input_step = p.y.input > 1 ? row_step : p.x.input * p.x.input_step;
  p.z.input_step = p.input_plane_step = p.y.input * p.y.input_step;
  p.y.output_step = p.z.output_step = p.output_plane_step = p.x.output * p.x.output_step;
}

inline void run_global(const UnboundLayer& layer, const KernelTable& table, Layout layout, const void* input,
                       std::size_t input_stride, void* output, std::size_t channels) noexcept {
  const bool last = layout == Layout::channels_last;
  Problem p = layer.problem;
  p.planes = last ? 1 : static_cast<Offset>(channels);
  p.channels = p.x.output_step = last ? static_cast<Offset>(channels) : 1;
  p.x.input_step = last ? static_cast<Offset>(input_stride) : 1;
  nest_steps(p, 0);
  if (!last) p.input_plane_step = static_cast<Offset>(input_stride);
  run_rebound(p, table, input, output);
}

inline void run_row(const UnboundLayer& layer, const KernelTable& table, const RowStrides& strides, const void* input,
                    void* output, std::size_t channels) noexcept {
  Problem p = layer.problem;
  p.channels = static_cast<Offset>(channels);
  p.x.input_step = static_cast<Offset>(strides.input_pixel);
  p.x.output_step = static_cast<Offset>(strides.output_pixel);
  nest_steps(p, static_cast<Offset>(strides.input_row));
  run_rebound(p, table, input, output);
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
