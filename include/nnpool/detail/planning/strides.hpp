// From a tensor's strides, as the caller gives them, to the steps that kernels may rely on.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/planning/refusals.hpp"

namespace nnpool::detail {

/// The elements between neighbours on each axis of one tensor. `group` is the step between planes: that of the channels
/// in channels-first, and that of the batch in channels-last.
struct Steps {
  Offset batch, group, spatial[3];
};

/// Messages have static storage, so each tensor has its own set.
struct StrideMessages {
  const char *wrong_count, *last_not_one, *overlap, *too_big;
};

inline constexpr StrideMessages input_stride_messages = {
    "input_strides: needs one value per axis", "input_strides: the last stride is not 1",
    "input_strides: a stride is less than the axis inside it spans, so elements overlap",
    "input_shape or input_strides: the tensor spans more bytes than std::ptrdiff_t holds"};
inline constexpr StrideMessages output_stride_messages = {
    "output_strides: needs one value per axis", "output_strides: the last stride is not 1",
    "output_strides: a stride is less than the axis inside it spans, so elements overlap",
    "output shape or output_strides: the tensor spans more bytes than std::ptrdiff_t holds"};

inline namespace NNPOOL_FLAGS {

/// Checks `strides`, which are empty for a dense tensor, and gives the tensor's steps. The last step is 1, and each
/// other is at least the size of the axis inside it times that axis's step.
///
/// An axis without two elements has no neighbours, so NumPy and PyTorch give it any stride at all. Its stride is
/// ignored, and it gets the step that it would have if it were packed tight.
inline Status resolve_steps(const Dims& shape, const Dims& strides, Layout layout, std::int64_t element_bytes,
                            const StrideMessages& messages, Steps& steps) noexcept {
  const std::size_t rank = shape.size();
  const bool dense = strides.size() == 0;
  if (!dense && (strides.size() != rank || strides.overflowed())) return invalid(messages.wrong_count);

  Offset resolved[Dims::capacity] = {};
  std::int64_t packed = 1;
  bool is_empty_inside = false;
  for (std::size_t i = rank; i-- > 0;) {
    const std::int64_t step = dense || shape[i] <= 1 ? packed : strides[i];
    if (i == rank - 1 && step != 1) return invalid(messages.last_not_one);
    if (step < (is_empty_inside ? 0 : packed)) return invalid(messages.overlap);
    if (builtin::multiply_overflows(larger<std::int64_t>(shape[i], 1), step, packed) ||
        packed > PTRDIFF_MAX / element_bytes) {
      return too_large(messages.too_big);
    }
    resolved[i] = static_cast<Offset>(step);
    is_empty_inside = is_empty_inside || shape[i] == 0;
  }

  const std::size_t first_spatial = layout == Layout::channels_last ? 1 : 2;
  const std::size_t absent = 3 - (rank - 2);
  const Offset whole_plane = resolved[first_spatial] * static_cast<Offset>(shape[first_spatial]);
  steps.batch = resolved[0];
  steps.group = resolved[first_spatial - 1];
  for (std::size_t i = 0; i < 3; ++i)
    steps.spatial[i] = i < absent ? whole_plane : resolved[first_spatial + i - absent];
  return {};
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
