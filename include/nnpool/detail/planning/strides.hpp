// From a tensor's strides, as the caller gives them, to the steps that kernels may rely on.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/planning/geometry.hpp"
#include "nnpool/detail/planning/refusals.hpp"

namespace nnpool::detail {

/// The elements between neighbours on each axis of one tensor. `group` is the step between planes: that of the channels
/// in channels-first, and that of the batch in channels-last.
struct Steps {
  Offset batch, group, spatial[3];
};

/// Messages have static storage, so each tensor has its own set, with one for each axis that can be at fault.
struct StrideMessages {
  const char *wrong_count, *too_big;
  /// The last stride is not 1. In the second and the third case, the other layout would fit.
  const char *last_not_one, *would_fit_last, *would_fit_first;
  const char* negative[Dims::capacity - 1];
  /// These are null for an input, whose elements may share a place.
  const char* overlap[Dims::capacity - 1];
};

// clang-format off
#define NNPOOL_FOR_EACH_AXIS(before, after) {before "0" after, before "1" after, before "2" after, before "3" after}
#define NNPOOL_STRIDE_MESSAGES(field, shape)                                                                        \
  field ": needs one value per axis",                                                                               \
  shape " or " field ": the tensor spans more bytes than std::ptrdiff_t holds",                                     \
  field ": the stride of the last axis is not 1",                                                                   \
  field ": the stride of the last axis is not 1; Layout::channels_last would fit, with the channels listed last",   \
  field ": the stride of the last axis is not 1; Layout::channels_first would fit, with the channels listed second", \
  NNPOOL_FOR_EACH_AXIS(field ": the stride of axis ", " is negative")

inline constexpr StrideMessages input_stride_messages = {NNPOOL_STRIDE_MESSAGES("input_strides", "input_shape"), {}};
inline constexpr StrideMessages output_stride_messages = {
    NNPOOL_STRIDE_MESSAGES("output_strides", "output shape"),
    NNPOOL_FOR_EACH_AXIS("output_strides: axis ", " would overlap the axes with smaller strides")};
// clang-format on
#undef NNPOOL_STRIDE_MESSAGES
#undef NNPOOL_FOR_EACH_AXIS

inline namespace NNPOOL_FLAGS {

/// `resolved` has the step of each axis of the shape.
inline void name_steps(const Dims& shape, const Offset* resolved, Layout layout, Steps& steps) noexcept {
  const std::size_t rank = shape.size();
  const std::size_t first_spatial = layout == Layout::channels_last ? 1 : 2;
  const std::size_t absent = 3 - (rank - 2);
  const Offset whole_plane = resolved[first_spatial] * static_cast<Offset>(shape[first_spatial]);
  steps.batch = resolved[0];
  steps.group = resolved[first_spatial - 1];
  for (std::size_t i = 0; i < 3; ++i)
    steps.spatial[i] = i < absent ? whole_plane : resolved[first_spatial + i - absent];
}

/// Does what resolve_steps does without strides, in far less code.
inline Status resolve_dense_steps(const Dims& shape, Layout layout, std::int64_t element_bytes, Steps& steps) noexcept {
  if (!fits_memory(shape, element_bytes))
    return too_large("input_shape: a tensor spans more bytes than std::ptrdiff_t holds");
  Offset resolved[Dims::capacity] = {};
  Offset packed = 1;
  for (std::size_t i = shape.size(); i-- > 0; packed *= larger<Offset>(static_cast<Offset>(shape[i]), 1))
    resolved[i] = packed;
  name_steps(shape, resolved, layout, steps);
  return {};
}

inline Status refuse_last_stride(const Dims& shape, const Dims& strides, Layout layout,
                                 const StrideMessages& messages) noexcept {
  const bool first = layout == Layout::channels_first;
  const std::size_t other_last = first ? 1 : shape.size() - 2;
  if (shape[other_last] > 1 && strides[other_last] != 1) return invalid(messages.last_not_one);
  return invalid(first ? messages.would_fit_last : messages.would_fit_first);
}

/// Each axis must step over all that those with smaller steps span. The tensor's whole span must not overflow.
inline Status check_apart(const Dims& shape, const Offset* steps, const StrideMessages& messages) noexcept {
  // Products of the sizes, which is how most callers work out strides, are 0 outside an empty axis.
  std::size_t outermost = shape.size() - 1;
  while (outermost > 0 && shape[outermost] != 0) --outermost;
  for (std::size_t axis = outermost; axis + 1 < shape.size(); ++axis) {
    std::int64_t span = 1;
    for (std::size_t other = outermost; other < shape.size(); ++other) {
      const bool is_inside = steps[other] < steps[axis] || (steps[other] == steps[axis] && other > axis);
      if (is_inside && shape[other] > 1) span += (shape[other] - 1) * steps[other];
    }
    if (shape[axis] > 1 && steps[axis] < span) return invalid(messages.overlap[axis]);
  }
  return {};
}

/// Checks `strides`, which are empty for a dense tensor, and gives the tensor's steps. The last step is 1, and none is
/// negative. Any size times its step fits in memory, and so does the tensor, as it lies and as if it were dense.
///
/// An axis without two elements has no neighbours, so NumPy and PyTorch give it any stride at all. Its stride is
/// ignored, and it gets the step that it would have if it were packed tight.
inline Status resolve_steps(const Dims& shape, const Dims& strides, Layout layout, std::int64_t element_bytes,
                            const StrideMessages& messages, Steps& steps) noexcept {
  const std::size_t rank = shape.size();
  const bool dense = strides.size() == 0;
  if (!dense && (strides.size() != rank || strides.overflowed())) return invalid(messages.wrong_count);

  const std::int64_t most_elements = PTRDIFF_MAX / element_bytes;
  Offset resolved[Dims::capacity] = {};
  std::int64_t packed = 1;
  std::int64_t span = 1;
  for (std::size_t i = rank; i-- > 0;) {
    const std::int64_t step = dense || shape[i] <= 1 ? packed : strides[i];
    if (i == rank - 1 && step != 1) return refuse_last_stride(shape, strides, layout, messages);
    if (step < 0) return invalid(messages.negative[i]);
    if (builtin::multiply_overflows(larger<std::int64_t>(shape[i], 1), step, packed) || packed > most_elements ||
        packed - step > most_elements - span) {
      return too_large(messages.too_big);
    }
    span += packed - step;
    resolved[i] = static_cast<Offset>(step);
  }
  if (!dense) {
    if (shape.elements() > most_elements) return too_large(messages.too_big);
    const Status status = messages.overlap[0] != nullptr ? check_apart(shape, resolved, messages) : Status();
    if (!status) return status;
  }

  name_steps(shape, resolved, layout, steps);
  return {};
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
