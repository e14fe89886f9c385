#include "descriptor.hpp"

#include "values.hpp"

namespace nnpool::c {
namespace {

Status check_no_window(const nnpool_descriptor& from) noexcept {
  if (from.kernel.count != 0) return invalid("kernel: only the window mode takes one");
  if (from.stride.count != 0) return invalid("stride: only the window mode takes one");
  if (from.dilation.count != 0) return invalid("dilation: only the window mode takes one");
  if (from.pad_begin.count != 0 || from.pad_end.count != 0) return invalid("padding: only the window mode takes it");
  return {};
}

Status read_geometry(const nnpool_descriptor& from, Descriptor& layer) noexcept {
  switch (from.mode) {
    case NNPOOL_MODE_WINDOW:
      layer.window(Window(from_c(from.kernel))
                       .stride(from_c(from.stride))
                       .dilation(from_c(from.dilation))
                       .padding(from_c(from.pad_begin), from_c(from.pad_end))
                       .auto_pad(static_cast<AutoPad>(from.auto_pad))
                       .ceil_mode(from.ceil_mode != 0)
                       .output_size(from_c(from.output_size)));
      return {};
    case NNPOOL_MODE_GLOBAL:
      if (from.output_size.count != 0) return invalid("output_size: the global mode takes none");
      layer.global();
      return check_no_window(from);
    case NNPOOL_MODE_ADAPTIVE:
      layer.adaptive(from_c(from.output_size));
      return check_no_window(from);
    default:
      return invalid("mode: not an NNPOOL_MODE enumerator");
  }
}

Quantization quantization_or(const nnpool_quantization* given, Quantization otherwise) noexcept {
  return given != nullptr ? Quantization{given->scale, given->zero_point} : otherwise;
}

void read_arithmetic(const nnpool_descriptor& from, Descriptor& layer) noexcept {
  layer.count_padding(from.count_padding != 0);
  layer.convention(static_cast<Convention>(from.convention));
  layer.index_base(static_cast<IndexBase>(from.index_base));
  if (from.divisor != nullptr) layer.divisor(*from.divisor);
  if (from.p != nullptr || from.lp_mean != 0) layer.lp(from.p != nullptr ? *from.p : 2, from.lp_mean != 0);
  if (from.clamp != nullptr) layer.clamp(from.clamp->min, from.clamp->max);
  if (from.input_quantization != nullptr || from.output_quantization != nullptr) {
    const Quantization input = quantization_or(from.input_quantization, {1, 0});
    layer.quantization(input, quantization_or(from.output_quantization, input));
  }
  if (from.empty_value != nullptr) layer.empty_value(*from.empty_value);
}

}  // namespace

Status read_descriptor(const nnpool_descriptor* from, Descriptor& layer) noexcept {
  const Status status = check_sized(from);
  if (!status) return status;
  // The C enumerators have the numbers of the C++ ones, and validation refuses any other number.
  layer = Descriptor(static_cast<Op>(from->op), static_cast<Layout>(from->layout), from_c(from->input_shape));
  layer.input_strides(from_c(from->input_strides)).output_strides(from_c(from->output_strides));
  read_arithmetic(*from, layer);
  return read_geometry(*from, layer);
}

}  // namespace nnpool::c
