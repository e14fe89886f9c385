// One pooling call without its data. The members are the keys of a case file: see docs/tools.md.
#pragma once

#include <array>
#include <cstdint>
#include <nnpool/testing/layer.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cases/data_type.hpp"

namespace nnpool::tools {

using Sizes = std::vector<std::int64_t>;

using testing::Mode;

struct Layer {
  std::string name;
  Op op = Op::max;
  const DataType* type = nullptr;
  Layout layout = Layout::channels_first;
  Sizes shape;
  Mode mode = Mode::window;
  Sizes kernel, stride, dilation, pad_begin, pad_end, output_size;  // empty where left to the default
  AutoPad auto_pad = AutoPad::none;
  bool ceil_mode = false;
  bool count_padding = false;
  std::optional<std::int64_t> divisor;
  std::optional<double> p;
  bool lp_mean = false;
  std::optional<std::array<double, 2>> clamp;
  std::optional<Quantization> input_quant, output_quant;
  Convention convention = Convention::exact;
  bool float_output = false;  // output_dtype is f32, and dtype is not
  std::optional<double> empty_value;
  std::optional<std::vector<std::uint8_t>> mask;
  IndexBase index_base = IndexBase::plane;

  Descriptor descriptor() const;
  const DataType& output_type() const { return float_output ? data_type_named("f32") : *type; }
  // Throws Refusal.
  std::unique_ptr<AnyPlan> plan(Isa isa) const {
    return (float_output ? type->plan_to_float : type->plan)(descriptor(), isa);
  }

  // The same layer in a given type and layout. Another type loses what is written in stored values: the clamp, the
  // empty value, the quantisation and its convention. The shape must have a batch and a channel axis.
  Layer as(const DataType& new_type, Layout new_layout) const;

  // Such as "resnet50_stem/f32/last", or "head/s8_to_f32/last".
  std::string label() const;
};

inline Dims to_dims(const Sizes& sizes) { return Dims(sizes.data(), sizes.size()); }

}  // namespace nnpool::tools
