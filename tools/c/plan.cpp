// Makes and runs plans whose element types are known only at run time.
#include <nnpool/nnpool.h>

#include <cstring>
#include <new>
#include <nnpool/plan.hpp>

#include "descriptor.hpp"
#include "types.hpp"
#include "values.hpp"

namespace nnpool::c {
namespace {

/// The first bytes of an nnpool_plan. The mark tells a plan from storage that was never filled.
struct Header {
  std::uint64_t mark;
  nnpool_type input_type, output_type;
};
constexpr std::uint64_t plan_mark = 0x6e6e706f6f6c2121;

template <class In, class Out>
void store(const Plan<In, Out>& plan, const nnpool_descriptor& descriptor, nnpool_plan& storage) noexcept {
  static_assert(sizeof(Header) + sizeof plan <= sizeof storage && alignof(Plan<In, Out>) <= alignof(nnpool_plan));
  const Header header{plan_mark, descriptor.input_type, descriptor.output_type};
  std::memcpy(storage.opaque, &header, sizeof header);
  new (storage.opaque + sizeof header) Plan<In, Out>(plan);
}

/// Returns function(plan) for the Plan<In, Out> that the storage holds.
template <class Function>
Status with_plan(const nnpool_plan* storage, Function function) noexcept {
  if (storage == nullptr) return invalid("plan: the pointer is null");
  Header header{};
  std::memcpy(&header, storage->opaque, sizeof header);
  if (header.mark != plan_mark) return invalid("plan: nnpool_make_plan has not filled it");
  return with_types(header.input_type, header.output_type, [&](auto in, auto out) {
    using Stored = Plan<decltype(in), decltype(out)>;
    return function(*std::launder(reinterpret_cast<const Stored*>(storage->opaque + sizeof header)));
  });
}

/// Returns question(plan), and asks a default Plan if the storage holds none.
template <class Question>
auto ask(const nnpool_plan* storage, Question question) noexcept {
  decltype(question(Plan<float>())) answer{};
  const Status status = with_plan(storage, [&](const auto& plan) {
    answer = question(plan);
    return Status();
  });
  return status ? answer : question(Plan<float>());
}

template <class In, class Out, class Run>
Status run_typed(const Plan<In, Out>& plan, const void* input, void* output, const nnpool_range* range,
                 Run run) noexcept {
  if (plan.work_items() > 0) {
    if (input == nullptr) return invalid("input: the pointer is null");
    if (output == nullptr) return invalid("output: the pointer is null");
    if (!is_aligned<In>(input)) return invalid("input: the pointer is not aligned for its type");
    if (!is_aligned<Out>(output)) return invalid("output: the pointer is not aligned for its type");
  }
  const Range items = range != nullptr ? Range{range->begin, range->end} : Range{0, plan.work_items()};
  return run(plan, static_cast<const In*>(input), static_cast<Out*>(output), items);
}

/// Checks the pointers, then returns run(plan, input, output, range) with each in its C++ type.
template <class Run>
nnpool_status run_stored(const nnpool_plan* storage, const void* input, void* output, const nnpool_range* range,
                         Run run) noexcept {
  return to_c(with_plan(storage, [&](const auto& plan) { return run_typed(plan, input, output, range, run); }));
}

template <class Index>
nnpool_status run_indexed(const nnpool_plan* storage, const void* input, void* output, Index* indices,
                          const nnpool_range* range) noexcept {
  if (!is_aligned<Index>(indices)) return to_c(invalid("indices: the pointer is not aligned for its type"));
  return run_stored(storage, input, output, range, [&](const auto& plan, auto* from, auto* to, Range items) {
    return plan.run_with_indices(from, to, indices, items);
  });
}

/// Returns function(layer, In{}, Out{}) for a caller's descriptor.
template <class Function>
nnpool_status with_layer(const nnpool_descriptor* descriptor, Function function) noexcept {
  Descriptor layer({}, {}, {});
  const Status status = read_descriptor(descriptor, layer);
  if (!status) return to_c(status);
  return to_c(with_types(descriptor->input_type, descriptor->output_type,
                         [&](auto in, auto out) { return function(layer, in, out); }));
}

}  // namespace
}  // namespace nnpool::c

using namespace nnpool;
using namespace nnpool::c;

nnpool_status nnpool_output_shape(const nnpool_descriptor* descriptor, nnpool_dims* shape) {
  if (shape == nullptr) return to_c(invalid("shape: the pointer is null"));
  Descriptor layer({}, {}, {});
  const Status status = read_descriptor(descriptor, layer);
  if (!status) return to_c(status);
  const Result<Dims> found = output_shape(layer);
  if (found) *shape = to_c(*found);
  return to_c(found.status());
}

nnpool_status nnpool_validate(const nnpool_descriptor* descriptor) {
  return with_layer(descriptor, [](const Descriptor& layer, auto in, auto out) {
    return validate<decltype(in), decltype(out)>(layer);
  });
}

nnpool_status nnpool_make_plan(const nnpool_descriptor* descriptor, nnpool_isa isa, nnpool_plan* plan) {
  if (plan == nullptr) return to_c(invalid("plan: the pointer is null"));
  return with_layer(descriptor, [&](const Descriptor& layer, auto in, auto out) {
    const auto made = make_plan<decltype(in), decltype(out)>(layer, isa_from_c(isa));
    if (made) store(*made, *descriptor, *plan);
    return Status(made.status());
  });
}

nnpool_status nnpool_pool(const nnpool_descriptor* descriptor, const void* input, void* output) {
  nnpool_plan plan;
  const nnpool_status status = nnpool_make_plan(descriptor, NNPOOL_ISA_BEST, &plan);
  return status.code == NNPOOL_OK ? nnpool_run(&plan, input, output, nullptr) : status;
}

nnpool_dims nnpool_plan_output_shape(const nnpool_plan* plan) {
  return ask(plan, [](const auto& typed) { return to_c(typed.output_shape()); });
}

nnpool_isa nnpool_plan_isa(const nnpool_plan* plan) {
  return ask(plan, [](const auto& typed) { return static_cast<nnpool_isa>(typed.isa()); });
}

const char* nnpool_plan_kernel_name(const nnpool_plan* plan) {
  return ask(plan, [](const auto& typed) { return typed.kernel_name(); });
}

const char* nnpool_plan_indices_kernel_name(const nnpool_plan* plan) {
  return ask(plan, [](const auto& typed) { return typed.indices_kernel_name(); });
}

int64_t nnpool_plan_work_items(const nnpool_plan* plan) {
  return ask(plan, [](const auto& typed) { return typed.work_items(); });
}

int64_t nnpool_plan_useful_parts(const nnpool_plan* plan) {
  return ask(plan, [](const auto& typed) { return typed.useful_parts(); });
}

nnpool_range nnpool_plan_part(const nnpool_plan* plan, int64_t index, int64_t count) {
  const Range part = ask(plan, [=](const auto& typed) { return typed.part(index, count); });
  return {part.begin, part.end};
}

nnpool_status nnpool_run(const nnpool_plan* plan, const void* input, void* output, const nnpool_range* range) {
  return run_stored(plan, input, output, range, [](const auto& typed, auto* from, auto* to, Range items) {
    typed.run(from, to, items);
    return Status();
  });
}

nnpool_status nnpool_run_with_indices(const nnpool_plan* plan, const void* input, void* output, int64_t* indices,
                                      const nnpool_range* range) {
  return run_indexed(plan, input, output, indices, range);
}

nnpool_status nnpool_run_with_indices32(const nnpool_plan* plan, const void* input, void* output, int32_t* indices,
                                        const nnpool_range* range) {
  return run_indexed(plan, input, output, indices, range);
}

nnpool_status nnpool_run_masked(const nnpool_plan* plan, const void* input, const uint8_t* mask, void* output,
                                const nnpool_range* range) {
  return run_stored(plan, input, output, range, [=](const auto& typed, auto* from, auto* to, Range items) {
    return typed.run_masked(from, mask, to, items);
  });
}
