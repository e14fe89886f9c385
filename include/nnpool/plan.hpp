// Validating a descriptor, and running it.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/dispatch/kernel_table.hpp"
#include "nnpool/detail/planning/execute.hpp"
#include "nnpool/detail/planning/prepare.hpp"
#include "nnpool/detail/planning/work_items.hpp"
#include "nnpool/dims.hpp"
#include "nnpool/float16.hpp"
#include "nnpool/isa.hpp"
#include "nnpool/status.hpp"

namespace nnpool {

/// The work items from `begin` up to `end`.
struct Range {
  std::int64_t begin, end;
};

namespace detail {
struct PlanAccess;
}

/// A validated layer and the kernel chosen for it. Trivially copyable, tied to no descriptor or buffer, and safe to
/// share between threads. Valid within one process.
///
/// A run reads only the input's own elements and writes only its own outputs. The two must not overlap.
///
/// `Out` is `In`, or float. A float output is the real result, rounded once: the output's quantisation and the
/// convention are ignored, and the clamp and the empty value are real numbers.
template <class In, class Out = In>
class Plan {
  static constexpr detail::ElementType type = detail::element_pair<In, Out>();

 public:
  /// Has no work items, and runs nothing.
  NNPOOL_TAGGED Plan() noexcept : schedule_{}, isa_(Isa::scalar) {}

  NNPOOL_TAGGED const Dims& output_shape() const noexcept { return output_shape_; }
  NNPOOL_TAGGED Isa isa() const noexcept { return isa_; }
  /// The kernel that run() uses, for logs and benchmarks, or "none" if there is no cell to read. Names may change
  /// between releases.
  NNPOOL_TAGGED const char* kernel_name() const noexcept {
    return schedule_.kernel != nullptr ? schedule_.kernel->name : "none";
  }
  /// The same for run_with_indices(). It is "none" for any operation but max and min.
  NNPOOL_TAGGED const char* indices_kernel_name() const noexcept {
    const detail::KernelTable* table = schedule_.index_table;
    if (table == nullptr || schedule_.kernel == nullptr) return "none";
    return detail::select_widest_kernel(schedule_.layer.problem, table).name;
  }

  /// The number of independent pieces of the output. Any split of them gives the same bits as one call.
  NNPOOL_TAGGED std::int64_t work_items() const noexcept { return schedule_.items; }

  /// The most parts that are worth a task each in a thread pool: a few microseconds of work or more. At least 1.
  NNPOOL_TAGGED std::int64_t useful_parts() const noexcept { return detail::useful_parts(schedule_); }

  /// Piece `index` of `count` near-equal ranges that cover the work items. Empty unless 0 <= index < count.
  NNPOOL_TAGGED Range part(std::int64_t index, std::int64_t count) const noexcept {
    if (index < 0 || index >= count) return {0, 0};
    const std::int64_t share = work_items() / count;
    const std::int64_t longer = work_items() % count;
    const std::int64_t begin = index * share + (index < longer ? index : longer);
    return {begin, begin + share + (index < longer ? 1 : 0)};
  }

  NNPOOL_TAGGED void run(const In* input, Out* output) const noexcept { run(input, output, {0, work_items()}); }

  /// Runs the items of `range` that exist. The pointers are those of the whole tensors.
  NNPOOL_TAGGED void run(const In* input, Out* output, Range range) const noexcept {
    detail::run_items(schedule_, {input, output, nullptr}, range.begin, range.end);
  }

  /// Max and min only. `indices` is dense, has the output's shape and layout, and counts cells as if the input were
  /// dense. The first of equal cells wins; a window that holds NaN gives its last NaN, and an empty one gives -1.
  NNPOOL_TAGGED Status run_with_indices(const In* input, Out* output, std::int64_t* indices) const noexcept {
    return run_with_indices(input, output, indices, {0, work_items()});
  }

  NNPOOL_TAGGED Status run_with_indices(const In* input, Out* output, std::int64_t* indices,
                                        Range range) const noexcept {
    return run_indexed({input, output, indices, sizeof *indices}, range);
  }

  /// The same with std::int32_t indices, which is `too_large` if one might not fit. These are templates only so that a
  /// literal nullptr picks the forms above.
  template <class Index, std::enable_if_t<std::is_same_v<Index, std::int32_t>, int> = 0>
  NNPOOL_TAGGED Status run_with_indices(const In* input, Out* output, Index* indices) const noexcept {
    return run_with_indices(input, output, indices, {0, work_items()});
  }

  template <class Index, std::enable_if_t<std::is_same_v<Index, std::int32_t>, int> = 0>
  NNPOOL_TAGGED Status run_with_indices(const In* input, Out* output, Index* indices, Range range) const noexcept {
    return run_indexed({input, output, indices, sizeof *indices}, range);
  }

  /// A global max, min, sum or average of a float type, without the cells whose byte of `mask` is 0. The mask is dense
  /// and row-major, with one byte for each cell of each batch item, and all channels share it.
  NNPOOL_TAGGED Status run_masked(const In* input, const std::uint8_t* mask, Out* output) const noexcept {
    return run_masked(input, mask, output, {0, work_items()});
  }

  NNPOOL_TAGGED Status run_masked(const In* input, const std::uint8_t* mask, Out* output, Range range) const noexcept {
    if (schedule_.table == nullptr) return {};
    if (type.integer) return {StatusCode::unsupported, "mask: only the float types take one"};
    if (schedule_.masked_planes == 0) {
      return {StatusCode::unsupported, "mask: only a global max, min, sum or average takes one"};
    }
    const detail::MaskedTable* const masked = detail::masked_table<In>(isa_);
    if (masked == nullptr) return {StatusCode::unsupported, "mask: this build leaves it out; add mask to NNPOOL_OPS"};
    if (mask == nullptr && work_items() > 0) return {StatusCode::invalid_argument, "mask: the pointer is null"};
    detail::run_items(schedule_, {input, output, nullptr, 0, mask, masked}, range.begin, range.end);
    return {};
  }

 private:
  friend struct detail::PlanAccess;

  NNPOOL_TAGGED Status run_indexed(const detail::Buffers& buffers, Range range) const noexcept {
    if (schedule_.table != nullptr && !schedule_.layer.problem.has_indices) {
      return {StatusCode::invalid_argument, "indices: only Op::max and Op::min have them"};
    }
    if (!detail::is_built(detail::Operation::indices)) {
      return {StatusCode::unsupported, detail::why_no_table(isa_, detail::Operation::indices)};
    }
    if (buffers.index_bytes == sizeof(std::int32_t) && schedule_.table != nullptr && !schedule_.indices.fits_32_bits) {
      return {StatusCode::too_large, "indices: one might exceed 2^31 - 1, so they need std::int64_t"};
    }
    if (buffers.indices == nullptr && work_items() > 0)
      return {StatusCode::invalid_argument, "indices: the pointer is null"};
    detail::run_items(schedule_, buffers, range.begin, range.end);
    return {};
  }

  detail::Schedule schedule_;
  Dims output_shape_;
  Isa isa_;
};

namespace detail {

struct PlanAccess {
  template <class In, class Out>
  NNPOOL_TAGGED static Result<Plan<In, Out>> make(const Descriptor& descriptor, Isa isa) noexcept {
    constexpr ElementType type = element_pair<In, Out>();
    const DescriptorFields& fields = descriptor.fields();
    Plan<In, Out> plan;
    Schedule& schedule = plan.schedule_;
    const Status status = prepare(fields, type, schedule.layer, plan.output_shape_);
    if (!status) return status;
    Problem& problem = schedule.layer.problem;
    // Max has the quickest kernels for picking cells.
    if (is_built(Operation::max) && only_picks_cells(fields, type, problem))
      problem.arithmetic.reduction = Reduction::max;

    if (type.to_float && !is_built(Operation::float_output))
      return unsupported(why_no_table(isa, Operation::float_output));
    const Operation operation = operation_of(problem.arithmetic, type.to_float);
    const KernelTable* const table = kernel_table<In, Out>(isa, operation);
    if (table == nullptr) return unsupported(why_no_table(isa, operation));

    lay_out_outputs(schedule, fields, type, problem.has_indices ? widening_table<In, Out>(isa) : nullptr);
    schedule_work(schedule, *table, problem.has_indices ? kernel_table<In, Operation::indices>(isa) : nullptr);
    schedule.masked_planes = masked_planes(fields);
    schedule.empty.value = clamped_empty_value(fields, output_of(type));
    if (schedule.layer.has_empty_windows) {
      const auto stored = static_cast<Out>(schedule.empty.value);
      builtin::copy_bytes(schedule.empty.bytes, &stored, sizeof stored);
    }
    plan.isa_ = isa;
    return plan;
  }
};

}  // namespace detail

inline namespace NNPOOL_FLAGS {

/// Checks the geometry alone: shape, layout and window.
inline Result<Dims> output_shape(const Descriptor& descriptor) noexcept {
  detail::Geometry geometry{};
  const Status status = detail::resolve_geometry(descriptor.fields(), geometry);
  if (!status) return status;
  return geometry.output_shape;
}

/// Whether make_plan<In, Out> would accept the descriptor. Needs no buffers, and instantiates no kernel.
template <class In, class Out = In>
Status validate(const Descriptor& descriptor) noexcept {
  detail::PreparedLayer layer{};
  Dims shape;
  return detail::prepare(descriptor.fields(), detail::element_pair<In, Out>(), layer, shape);
}

/// `In` is float, float16, bfloat16, std::int8_t, std::uint8_t or std::int16_t. `Out` is the same, or float.
template <class In, class Out = In>
Result<Plan<In, Out>> make_plan(const Descriptor& descriptor, Isa isa = best_isa()) noexcept {
  return detail::PlanAccess::make<In, Out>(descriptor, isa);
}

/// make_plan, then run. Writes nothing if the descriptor is refused.
template <class In, class Out>
Status pool(const Descriptor& descriptor, const In* input, Out* output) noexcept {
  const Result<Plan<In, Out>> plan = make_plan<In, Out>(descriptor);
  if (plan) plan->run(input, output);
  return plan.status();
}

/// The same for one type. After pool<T>, nothing is left to deduce, so either pointer may be a literal nullptr.
template <class T>
Status pool(const Descriptor& descriptor, const T* input, T* output) noexcept {
  return pool<T, T>(descriptor, input, output);
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool
