// Validates a descriptor and turns it into the Problem that kernels see. The steps are geometry, options, strides,
// arithmetic and simplification, in that order, and none depends on the instruction set.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/base/derive_fields.hpp"
#include "nnpool/detail/planning/check_options.hpp"
#include "nnpool/detail/planning/choose_arithmetic.hpp"
#include "nnpool/detail/planning/geometry.hpp"
#include "nnpool/detail/planning/simplify.hpp"
#include "nnpool/detail/planning/strides.hpp"

namespace nnpool::detail {

/// A layer is `batches` copies of a problem, each at its own place in the tensors.
struct PreparedLayer {
  Problem problem;
  /// The batch is among the problem's planes, and this is 1, unless strides space it unlike the planes within it.
  Offset batches, input_batch_step, output_batch_step;
  Offset element_bytes;
  /// If so, the axes are not simplified, and no kernel may see the problem until empty_windows.hpp has cropped it.
  bool has_empty_windows;
};

/// What a descriptor stands for. A microkernel's tile keeps its axes as they are, since its strides come later.
enum class Extent { layer, tile };

/// What a descriptor may hold. A plain one has no strides and no empty value, so a program whose layers are all plain
/// need not link the checks of those.
enum class Descriptors { any, plain };

inline namespace NNPOOL_FLAGS {

constexpr bool is_empty(const PreparedLayer& layer) noexcept {
  return layer.batches == 0 || layer.problem.planes == 0 || layer.problem.channels == 0;
}

/// Puts either layout into the one form of base/problem.hpp.
inline void arrange(const DescriptorFields& fields, const Geometry& geometry, const Steps& input, const Steps& output,
                    PreparedLayer& layer) noexcept {
  Problem& problem = layer.problem;
  Axis* const axes[] = {&problem.z, &problem.y, &problem.x};
  for (std::size_t i = 0; i < 3; ++i) {
    *axes[i] = geometry.axes[i];
    axes[i]->input_step = input.spatial[i];
    axes[i]->output_step = output.spatial[i];
    axes[i]->counts_padding = fields.count_padding;
  }

  const bool last = fields.layout == Layout::channels_last;
  const auto batch = static_cast<Offset>(geometry.batch);
  const auto groups = static_cast<Offset>(last ? 1 : geometry.channels);
  const bool evenly_spaced = input.batch == groups * input.group && output.batch == groups * output.group;
  problem.channels = static_cast<Offset>(last ? geometry.channels : 1);
  problem.planes = evenly_spaced ? batch * groups : groups;
  problem.input_plane_step = input.group;
  problem.output_plane_step = output.group;
  problem.has_indices = is_extremum(fields.op);
  problem.has_planes_in_lanes = problem.has_short_chains = false;
  layer.batches = evenly_spaced ? 1 : batch;
  layer.input_batch_step = input.batch;
  layer.output_batch_step = output.batch;
}

/// `layer` and `output_shape` are meaningful only if the status is ok.
template <Descriptors taken = Descriptors::any, Extent extent = Extent::layer>
Status prepare(const DescriptorFields& fields, const ElementType& type, PreparedLayer& layer,
               Dims& output_shape) noexcept {
  Geometry geometry{};
  geometry.is_tile = extent == Extent::tile;
  Steps input{};
  Steps output{};
  Status status = resolve_geometry(fields, geometry);
  if (status) status = check_options(fields, type, geometry);
  if constexpr (taken == Descriptors::plain) {
    NNPOOL_ASSERT(fields.input_strides.size() == 0 && fields.output_strides.size() == 0 && !fields.has_empty_value);
    if (status) status = resolve_dense_steps(fields.input_shape, fields.layout, type.bytes, input);
    if (status) status = resolve_dense_steps(geometry.output_shape, fields.layout, output_of(type).bytes, output);
  } else {
    if (status) status = check_empty_value(fields, output_of(type));
    if (status) {
      status = resolve_steps(fields.input_shape, fields.input_strides, fields.layout, type.bytes, input_stride_messages,
                             input);
    }
    if (status) {
      status = resolve_steps(geometry.output_shape, fields.output_strides, fields.layout, output_of(type).bytes,
                             output_stride_messages, output);
    }
  }
  if (!status) return status;

  arrange(fields, geometry, input, output, layer);
  layer.problem.arithmetic = choose_arithmetic(fields, type, geometry);
  layer.element_bytes = type.bytes;
  layer.has_empty_windows = geometry.has_empty_windows;
  output_shape = geometry.output_shape;
  if (is_empty(layer)) return {};
  if constexpr (extent == Extent::layer) {
    if (!layer.has_empty_windows) simplify(layer.problem);
  }
  derive_fields(layer.problem);
  return {};
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
