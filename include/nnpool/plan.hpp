// Validating a descriptor, and running it.
#pragma once

#include <cstdint>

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
template <class T>
class Plan {
 public:
  /// Has no work items, and runs nothing.
  NNPOOL_TAGGED Plan() noexcept : schedule_{}, isa_(Isa::scalar) {}

  NNPOOL_TAGGED const Dims& output_shape() const noexcept { return output_shape_; }
  NNPOOL_TAGGED Isa isa() const noexcept { return isa_; }
  /// The kernel that run() uses, for logs and benchmarks, or "none" if there is no work. Names may change between
  /// releases.
  NNPOOL_TAGGED const char* kernel_name() const noexcept {
    return schedule_.kernel != nullptr ? schedule_.kernel->name : "none";
  }
  /// The same for run_with_indices(). It is "none" for any operation but max.
  NNPOOL_TAGGED const char* indices_kernel_name() const noexcept {
    return schedule_.index_kernel != nullptr ? schedule_.index_kernel->name : "none";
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

  NNPOOL_TAGGED void run(const T* input, T* output) const noexcept { run(input, output, {0, work_items()}); }

  /// Runs the items of `range` that exist. The pointers are those of the whole tensors.
  NNPOOL_TAGGED void run(const T* input, T* output, Range range) const noexcept {
    detail::run_items(schedule_, {input, output, nullptr}, range.begin, range.end);
  }

  /// Max only. `indices` is dense, has the output's shape and layout, and counts cells as if the input were dense.
  /// The first of equal maxima wins; a window that holds NaN gives its last NaN.
  NNPOOL_TAGGED Status run_with_indices(const T* input, T* output, std::int64_t* indices) const noexcept {
    return run_with_indices(input, output, indices, {0, work_items()});
  }

  NNPOOL_TAGGED Status run_with_indices(const T* input, T* output, std::int64_t* indices, Range range) const noexcept {
    if (schedule_.table != nullptr && !schedule_.layer.problem.is_max) {
      return {StatusCode::invalid_argument, "indices: only Op::max has them"};
    }
    if (!detail::is_built(detail::Operation::indices)) {
      return {StatusCode::unsupported, detail::why_no_table(isa_, detail::Operation::indices)};
    }
    if (indices == nullptr && work_items() > 0) return {StatusCode::invalid_argument, "indices: the pointer is null"};
    detail::run_items(schedule_, {input, output, indices}, range.begin, range.end);
    return {};
  }

 private:
  friend struct detail::PlanAccess;

  detail::Schedule schedule_;
  Dims output_shape_;
  Isa isa_;
};

namespace detail {

struct PlanAccess {
  template <class T>
  NNPOOL_TAGGED static Result<Plan<T>> make(const Descriptor& descriptor, Isa isa) noexcept {
    Plan<T> plan;
    const Status status =
        prepare(descriptor.fields(), element_of<T>(), Extent::layer, plan.schedule_.layer, plan.output_shape_);
    if (!status) return status;
    Problem& problem = plan.schedule_.layer.problem;
    // Max has the quickest kernels for picking cells.
    if (is_built(Operation::max) && only_picks_cells(descriptor.fields(), element_of<T>(), problem)) {
      problem.arithmetic.reduction = Reduction::max;
    }
    const Operation operation = operation_of(problem.arithmetic.reduction);
    const KernelTable* table = kernel_table<T>(isa, operation);
    if (table == nullptr) return unsupported(why_no_table(isa, operation));
    schedule_work(plan.schedule_, *table, problem.is_max ? kernel_table<T, Operation::indices>(isa) : nullptr);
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

/// Whether make_plan<T> would accept the descriptor. Needs no buffers, and instantiates no kernel.
template <class T>
Status validate(const Descriptor& descriptor) noexcept {
  detail::PreparedLayer layer{};
  Dims shape;
  return detail::prepare(descriptor.fields(), detail::element_of<T>(), detail::Extent::layer, layer, shape);
}

/// T is float, float16, bfloat16, std::int8_t, std::uint8_t or std::int16_t.
template <class T>
Result<Plan<T>> make_plan(const Descriptor& descriptor, Isa isa = best_isa()) noexcept {
  return detail::PlanAccess::make<T>(descriptor, isa);
}

/// make_plan, then run. Writes nothing if the descriptor is refused.
template <class T>
Status pool(const Descriptor& descriptor, const T* input, T* output) noexcept {
  const Result<Plan<T>> plan = make_plan<T>(descriptor);
  if (plan) plan->run(input, output);
  return plan.status();
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool
