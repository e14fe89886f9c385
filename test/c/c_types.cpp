#include "c/c_types.hpp"

#include <nnpool/nnpool.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

namespace nnpool::testing {
namespace {

Status from_c(const nnpool_status& status) { return {static_cast<StatusCode>(status.code), status.message}; }

nnpool_dims to_c(const Dims& dims) {
  nnpool_dims result{dims.overflowed() ? dims.size() + 1 : dims.size(), {}};
  std::copy(dims.begin(), dims.end(), result.values);
  return result;
}

void copy_geometry(const detail::DescriptorFields& from, nnpool_descriptor& to) {
  if (from.mode == detail::Mode::unset) to.mode = -1;
  if (from.mode == detail::Mode::global) to.mode = NNPOOL_MODE_GLOBAL;
  if (from.mode == detail::Mode::adaptive) {
    to.mode = NNPOOL_MODE_ADAPTIVE;
    to.output_size = to_c(from.adaptive_size);
  }
  if (from.mode != detail::Mode::window) return;
  to.kernel = to_c(from.window.kernel);
  to.stride = to_c(from.window.stride);
  to.dilation = to_c(from.window.dilation);
  to.pad_begin = to_c(from.window.pad_begin);
  to.pad_end = to_c(from.window.pad_end);
  to.output_size = to_c(from.window.output_size);
  to.auto_pad = static_cast<nnpool_auto_pad>(from.window.auto_pad);
  to.ceil_mode = from.window.ceil_mode;
}

// Returns call(&c_descriptor), while the optional values that it points to are alive.
template <class Call>
Status with_c_descriptor(const Descriptor& descriptor, nnpool_type input, nnpool_type output, Call call) {
  const detail::DescriptorFields& from = descriptor.fields();
  nnpool_descriptor to{};
  to.size = sizeof to;
  to.op = static_cast<nnpool_op>(from.op);
  to.layout = static_cast<nnpool_layout>(from.layout);
  to.input_type = input;
  to.output_type = output;
  to.input_shape = to_c(from.input_shape);
  to.input_strides = to_c(from.input_strides);
  to.output_strides = to_c(from.output_strides);
  copy_geometry(from, to);
  to.count_padding = from.count_padding;
  to.lp_mean = from.lp_mean;
  to.convention = static_cast<nnpool_convention>(from.convention);
  to.index_base = static_cast<nnpool_index_base>(from.index_base);
  const nnpool_bounds clamp{from.clamp_min, from.clamp_max};
  const nnpool_quantization in{from.input_quantization.scale, from.input_quantization.zero_point};
  const nnpool_quantization out{from.output_quantization.scale, from.output_quantization.zero_point};
  to.clamp = &clamp;
  to.divisor = from.has_divisor ? &from.divisor : nullptr;
  to.p = from.has_lp ? &from.p : nullptr;
  to.input_quantization = from.has_quantization ? &in : nullptr;
  to.output_quantization = from.has_quantization ? &out : nullptr;
  to.empty_value = from.has_empty_value ? &from.empty_value : nullptr;
  return from_c(call(&to));
}

template <nnpool_type Input, nnpool_type Output>
Status validate_in_c(const Descriptor& descriptor) {
  return with_c_descriptor(descriptor, Input, Output, nnpool_validate);
}

// Calls run with the range in its C form.
template <class Run>
void with_c_range(const Range* range, Run run) {
  const nnpool_range items = range != nullptr ? nnpool_range{range->begin, range->end} : nnpool_range{};
  run(range != nullptr ? &items : nullptr);
}

template <nnpool_type Input, nnpool_type Output>
Subject plan_in_c(const Descriptor& descriptor, Isa isa) {
  nnpool_plan plan{};
  Subject subject;
  subject.status = with_c_descriptor(descriptor, Input, Output, [&](const nnpool_descriptor* layer) {
    return nnpool_make_plan(layer, static_cast<nnpool_isa>(isa), &plan);
  });
  const nnpool_dims shape = nnpool_plan_output_shape(&plan);
  subject.output_shape = Dims(shape.values, static_cast<std::size_t>(shape.count));
  subject.kernel = nnpool_plan_kernel_name(&plan);
  subject.indices_kernel = nnpool_plan_indices_kernel_name(&plan);
  subject.isa = static_cast<Isa>(nnpool_plan_isa(&plan));
  subject.work_items = nnpool_plan_work_items(&plan);
  subject.run = [plan](const void* input, void* output, std::int64_t* indices, const Range* range) {
    with_c_range(range, [&](const nnpool_range* items) {
      return indices != nullptr ? nnpool_run_with_indices(&plan, input, output, indices, items)
                                : nnpool_run(&plan, input, output, items);
    });
  };
  subject.run_narrow = [plan](const void* input, void* output, std::int32_t* indices, const Range* range) {
    with_c_range(range,
                 [&](const nnpool_range* items) { nnpool_run_with_indices32(&plan, input, output, indices, items); });
  };
  subject.run_masked = [plan](const void* input, const std::uint8_t* mask, void* output, const Range* range) {
    with_c_range(range, [&](const nnpool_range* items) { nnpool_run_masked(&plan, input, mask, output, items); });
  };
  return subject;
}

template <nnpool_type Type>
void route_through_c(TestedType& type) {
  type.plan = plan_in_c<Type, 0>;
  type.validate = validate_in_c<Type, Type>;
  type.plan_to_float = plan_in_c<Type, NNPOOL_TYPE_F32>;
  type.validate_to_float = validate_in_c<Type, NNPOOL_TYPE_F32>;
}

}  // namespace

const std::vector<TestedType>& c_types() {
  static const std::vector<TestedType> types = [] {
    const std::map<std::string, void (*)(TestedType&)> routes{
        {"f32", route_through_c<NNPOOL_TYPE_F32>},   {"f16", route_through_c<NNPOOL_TYPE_F16>},
        {"bf16", route_through_c<NNPOOL_TYPE_BF16>}, {"s8", route_through_c<NNPOOL_TYPE_S8>},
        {"u8", route_through_c<NNPOOL_TYPE_U8>},     {"s16", route_through_c<NNPOOL_TYPE_S16>}};
    std::vector<TestedType> routed = tested_types();
    for (TestedType& type : routed) routes.at(type.name)(type);
    return routed;
  }();
  return types;
}

std::string try_damaged_descriptor(const std::uint8_t* bytes, std::size_t size) {
  // The zeros after the struct are there for a greater `size` to point at.
  struct {
    nnpool_descriptor layer;
    std::array<std::uint8_t, 4096> later_members;
  } block{};
  nnpool_descriptor& layer = block.layer;
  layer.size = sizeof layer;
  layer.input_type = NNPOOL_TYPE_F32;
  layer.input_shape = {4, {1, 3, 9, 9}};
  layer.kernel = {2, {3, 3}};
  // Each pair of bytes is a place and a value. The pointers are spared, since no library can check a wild one.
  auto* const raw = reinterpret_cast<std::uint8_t*>(&layer);
  for (std::size_t i = 1; i < std::min<std::size_t>(size, 8); i += 2) {
    const std::size_t place = bytes[i - 1] * std::size_t{4} + (bytes[i] > 200 ? bytes[i] % 4 : 0);
    if (place < offsetof(nnpool_descriptor, divisor)) raw[place] = bytes[i] < 128 ? bytes[i] % 8 : bytes[i];
  }

  nnpool_plan plan{};
  const nnpool_status status = nnpool_make_plan(&layer, NNPOOL_ISA_BEST, &plan);
  if (status.code != nnpool_validate(&layer).code) return "nnpool_validate and nnpool_make_plan disagree";
  if (status.code != NNPOOL_OK) {
    if (nnpool_plan_output_shape(&plan).count != 0) return "a refusal wrote a plan";
    return std::strstr(status.message, ": ") != nullptr ? "" : std::string("a vague refusal: ") + status.message;
  }
  nnpool_dims shape{};
  const nnpool_dims planned = nnpool_plan_output_shape(&plan);
  const bool same = nnpool_output_shape(&layer, &shape).code == NNPOOL_OK && shape.count == planned.count &&
                    std::equal(shape.values, shape.values + shape.count, planned.values);
  return same ? "" : "nnpool_output_shape and the plan disagree";
}

}  // namespace nnpool::testing
