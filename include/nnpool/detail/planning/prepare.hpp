// Validates a descriptor and turns it into the Problem that kernels see: strides, layout and merged axes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/base/derive_fields.hpp"
#include "nnpool/detail/planning/check_options.hpp"
#include "nnpool/detail/planning/choose_arithmetic.hpp"
#include "nnpool/detail/planning/geometry.hpp"
#include "nnpool/detail/planning/schedule.hpp"

namespace nnpool::detail {

/// Elements between neighbours on each axis of one tensor. `group` is the channel axis of channels-first.
struct Steps {
  Offset batch, group, spatial[3];
};

struct StrideMessages {
  const char *wrong_count, *last_not_one, *overlap, *too_big;
};

inline namespace NNPOOL_FLAGS {

/// Checks `strides`, and gives the tensor's steps. An axis of size 1 gets the step that it would have if packed
/// tight: its own is never used, and could be any number.
inline Status resolve_steps(const Dims& shape, const Dims& strides, Layout layout, std::int64_t element_bytes,
                            const StrideMessages& messages, Steps& steps) noexcept {
  const std::size_t rank = shape.size();
  const bool dense = strides.size() == 0;
  if (!dense && (strides.size() != rank || strides.overflowed())) return invalid(messages.wrong_count);
  if (!dense && strides[rank - 1] != 1) return invalid(messages.last_not_one);
  for (std::size_t i = rank - 1; !dense && i > 0; --i) {
    std::int64_t inner = 0;
    if (__builtin_mul_overflow(shape[i], strides[i], &inner)) return too_large(messages.too_big);
    if (strides[i - 1] < inner) return invalid(messages.overlap);
  }

  Offset resolved[Dims::capacity] = {};
  std::int64_t packed = 1;
  for (std::size_t i = rank; i-- > 0;) {
    const std::int64_t step = dense || shape[i] <= 1 ? packed : strides[i];
    if (__builtin_mul_overflow(larger<std::int64_t>(shape[i], 1), step, &packed) ||
        packed > PTRDIFF_MAX / element_bytes) {
      return too_large(messages.too_big);
    }
    resolved[i] = static_cast<Offset>(step);
  }
  const std::size_t first_spatial = layout == Layout::channels_last ? 1 : 2;
  const std::size_t absent = Dims::capacity - rank;
  steps.batch = resolved[0];
  steps.group = resolved[first_spatial - 1];
  for (std::size_t i = 0; i < 3; ++i) {
    steps.spatial[i] =
        i < absent ? resolved[first_spatial] * static_cast<Offset>(larger<std::int64_t>(shape[first_spatial], 1))
                   : resolved[first_spatial + i - absent];
  }
  return {};
}

/// Folds `outer` into `inner` if one window covers both and their cells are evenly spaced. Row-major order, and
/// so every index, is unchanged.
inline void merge_whole_axes(Axis& outer, Axis& inner) noexcept {
  if (!is_whole(outer) || !is_whole(inner) || outer.input == 1) return;
  if (inner.input == 1) {
    inner.input_step = outer.input_step;
  } else if (outer.input_step != inner.input * inner.input_step) {
    return;
  }
  inner.input = inner.kernel = inner.input * outer.input;
  outer.input_step *= outer.input;
  outer.input = outer.kernel = 1;
}

constexpr bool is_unpooled(const Axis& axis) noexcept {
  return axis.kernel == 1 && axis.output == axis.input && (axis.stride == 1 || axis.input == 1);
}

/// As merge_whole_axes, for two axes that pooling leaves as they are, which makes one long row of them.
inline void merge_unpooled_axes(Axis& outer, Axis& inner) noexcept {
  if (!is_unpooled(outer) || !is_unpooled(inner) || std::int64_t{outer.input} * inner.input > size_limit) return;
  if (outer.input_step != inner.input * inner.input_step || outer.output_step != inner.output * inner.output_step)
    return;
  inner.input = inner.output = inner.interior_end = inner.input * outer.input;
  inner.stride = 1;
  outer.input_step *= outer.input;
  outer.output_step *= outer.output;
  outer.input = outer.output = outer.interior_end = 1;
}

inline void arrange(const DescriptorFields& fields, const Geometry& geometry, const Steps& input, const Steps& output,
                    Schedule& schedule) noexcept {
  Problem& problem = schedule.problem;
  Axis* const axes[] = {&problem.z, &problem.y, &problem.x};
  bool adaptive = false;
  for (std::size_t i = 0; i < 3; ++i) {
    *axes[i] = geometry.axes[i];
    axes[i]->input_step = input.spatial[i];
    axes[i]->output_step = output.spatial[i];
    axes[i]->counts_padding = fields.count_padding;
    adaptive = adaptive || axes[i]->adaptive;
  }
  if (!adaptive) {  // Multiplier::per_axis needs uneven bins' axes kept apart.
    merge_whole_axes(problem.z, problem.y);
    merge_whole_axes(problem.y, problem.x);
  }

  merge_unpooled_axes(problem.y, problem.x);

  const bool last = fields.layout == Layout::channels_last;
  const auto batch = static_cast<Offset>(geometry.batch);
  const auto groups = static_cast<Offset>(last ? 1 : geometry.channels);
  const bool evenly_spaced = input.batch == groups * input.group && output.batch == groups * output.group;
  problem.channels = static_cast<Offset>(last ? geometry.channels : 1);
  problem.planes = evenly_spaced ? batch * groups : groups;
  problem.input_plane_step = input.group;
  problem.output_plane_step = output.group;
  problem.is_max = fields.op == Op::max;
  problem.tensor_indices = fields.index_base == IndexBase::tensor;
  schedule.batches = evenly_spaced ? 1 : batch;
  schedule.input_batch_step = input.batch;
  schedule.output_batch_step = output.batch;
  derive_fields(problem);
}

/// Fills in all of `schedule` that does not depend on the instruction set.
inline Status prepare(const DescriptorFields& fields, const ElementType& type, Schedule& schedule,
                      Dims& output_shape) noexcept {
  Geometry geometry{};
  Status status = resolve_geometry(fields, geometry);
  if (status) status = check_options(fields, type, geometry);
  if (!status) return status;

  constexpr StrideMessages input_messages = {
      "input_strides: needs one value per axis", "input_strides: the last stride is not 1",
      "input_strides: a stride is less than the axis inside it spans, so elements overlap",
      "input_shape or input_strides: the tensor spans more bytes than std::ptrdiff_t holds"};
  constexpr StrideMessages output_messages = {
      "output_strides: needs one value per axis", "output_strides: the last stride is not 1",
      "output_strides: a stride is less than the axis inside it spans, so elements overlap",
      "output shape or output_strides: the tensor spans more bytes than std::ptrdiff_t holds"};
  Steps input{};
  Steps output{};
  status = resolve_steps(fields.input_shape, fields.input_strides, fields.layout, type.bytes, input_messages, input);
  if (!status) return status;
  status =
      resolve_steps(geometry.output_shape, fields.output_strides, fields.layout, type.bytes, output_messages, output);
  if (!status) return status;

  arrange(fields, geometry, input, output, schedule);
  schedule.problem.arithmetic = choose_arithmetic(fields, type, geometry);
  schedule.element_bytes = type.bytes;
  output_shape = geometry.output_shape;
  return {};
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
