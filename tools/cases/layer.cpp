#include "cases/layer.hpp"

#include <algorithm>

namespace nnpool::tools {

Descriptor Layer::descriptor() const {
  Descriptor result(op, layout, to_dims(shape));
  if (mode == Mode::global) {
    result.global();
  } else if (mode == Mode::adaptive) {
    result.adaptive(to_dims(output_size));
  } else {
    result.window(Window(to_dims(kernel))
                      .stride(to_dims(stride))
                      .dilation(to_dims(dilation))
                      .padding(to_dims(pad_begin), to_dims(pad_end))
                      .auto_pad(auto_pad)
                      .ceil_mode(ceil_mode)
                      .output_size(to_dims(output_size)));
  }
  result.count_padding(count_padding).convention(convention).index_base(index_base);
  if (empty_value) result.empty_value(*empty_value);
  if (divisor) result.divisor(*divisor);
  if (p || lp_mean) result.lp(p.value_or(2), lp_mean);
  if (clamp) result.clamp(clamp->front(), clamp->back());
  if (input_quant || output_quant) {
    const Quantization input = input_quant.value_or(Quantization{1, 0});
    result.quantization(input, output_quant.value_or(input));
  }
  return result;
}

Layer Layer::as(const DataType& new_type, Layout new_layout) const {
  Layer result = *this;
  if (&new_type != type) {
    result.type = &new_type;
    result.float_output = float_output && new_type.bytes < sizeof(float);
    result.clamp.reset();
    if (empty_value) result.empty_value = 0;
    result.input_quant = result.output_quant = std::nullopt;
    result.convention = Convention::exact;
  }
  if (new_layout != layout) {
    result.layout = new_layout;
    const auto first = result.shape.begin() + 1;
    const auto last = result.shape.end();
    std::rotate(first, new_layout == Layout::channels_last ? first + 1 : last - 1, last);
  }
  return result;
}

std::string Layer::label() const {
  return name + "/" + type->name + (float_output ? "_to_f32" : "") +
         (layout == Layout::channels_last ? "/last" : "/first");
}

}  // namespace nnpool::tools
