#include <algorithm>
#include <optional>
#include <vector>

#include "arrays.hpp"
#include "module.hpp"
#include "options.hpp"

namespace nnpool::python {
namespace {

constexpr const char* pool_doc = R"(Pools x, which has a batch, channels and one to three spatial axes.

x is a CPU array of float32, float16, bfloat16, int8, uint8 or int16, with DLPack or the buffer protocol. It is copied
only if its last stride is not 1, a stride is negative, or it is misaligned. Where an option takes a number for each
spatial axis, one number stands for them all.

op: 'max', 'min', 'average', 'sum' or 'lp'.
layout: 'channels_first' or 'channels_last'.
mode: 'window', 'global' or 'adaptive'.
kernel, stride, dilation, pad_begin, pad_end: the window. Strides and dilations default to 1, and padding to 0.
auto_pad: 'explicit', or 'valid', 'same_upper' or 'same_lower' to override the padding and ceil_mode.
ceil_mode: rounds a window's output size up.
output_size: the number of adaptive bins. For a window, it replaces the computed size.
count_padding: counts padding in the divisor.
divisor: divides in place of the count of cells.
p, lp_mean: the exponent of 'lp', and whether it takes the mean under the root.
clamp: (min, max) in stored output values. None leaves an end open.
input_quant, output_quant: (scale, zero_point) of an integer tensor. The output's defaults to the input's.
convention: whose integer rounding to follow: 'exact', 'tflite', 'tflite_mean', 'onnxruntime' or 'pytorch'.
output_dtype: numpy.float32 gives the real result from any type.
empty_value: the result of a window that holds no cell. Without it, such a window is refused.
mask: for global pooling of floats, the cells to keep. It has x's shape without the channels, or is flat.
index_base: how indices count: 'plane', 'tensor', 'tensor_column_major' or 'memory'.
return_indices: for 'max' and 'min', also returns the position of each winner, as int64.
out: an array of the output's shape and type to write to. It may share no element with x.

Returns the output, or (output, indices): PyTorch tensors if x is one, and otherwise NumPy arrays.
Raises ValueError with nnpool's message if it refuses the layer.)";

template <class T>
const T* pointer_to(const std::optional<T>& value) {
  return value ? &*value : nullptr;
}

/// The mask as dense bytes.
ReadArray read_mask(nb::handle mask, const nnpool_descriptor& layer) {
  ReadArray bytes = read_array(nb::module_::import_("numpy").attr("ascontiguousarray")(mask, "bool"), "mask");
  std::vector<std::int64_t> shape(layer.input_shape.values, layer.input_shape.values + layer.input_shape.count);
  shape.erase(layer.layout == NNPOOL_LAYOUT_CHANNELS_LAST ? shape.end() - 1 : shape.begin() + 1);
  std::size_t cells = 1;
  for (const std::int64_t size : shape) cells *= static_cast<std::size_t>(size);
  const bool fits = bytes.ndim() == 1
                        ? bytes.size() == cells
                        : std::equal(shape.begin(), shape.end(), bytes.shape_ptr(), bytes.shape_ptr() + bytes.ndim());
  if (!fits) throw nb::value_error("mask: its shape is not that of x without the channels");
  return bytes;
}

WriteArray read_out(nb::handle out, const ReadArray& input) {
  WriteArray array;
  if (!nb::try_cast(out, array, /*convert=*/false)) throw nb::type_error("out: not a writable CPU array");
  if (overlap(input, ReadArray(array))) throw nb::value_error("out: it shares elements with x");
  return array;
}

void check_out(const WriteArray& out, const nnpool_dims& shape, nnpool_type type) {
  if (out.dtype() != dtype_of(type)) throw nb::type_error("out: its type is not the output's");
  if (!std::equal(shape.values, shape.values + shape.count, out.shape_ptr(), out.shape_ptr() + out.ndim())) {
    throw nb::value_error("out: its shape is not the output's");
  }
}

/// Plans the layer and runs it. The arguments that are handles are the caller's own.
nb::object run(nnpool_descriptor& layer, const ReadArray& input, nb::handle x, nb::handle mask, bool return_indices,
               nb::handle out) {
  nnpool_dims shape{};
  WriteArray output;
  if (!out.is_none()) {
    output = read_out(out, input);
    check(nnpool_output_shape(&layer, &shape));
    check_out(output, shape, layer.output_type);
    layer.output_strides = strides_of(ReadArray(output));
  }
  nnpool_plan plan;
  check(nnpool_make_plan(&layer, NNPOOL_ISA_BEST, &plan));
  shape = nnpool_plan_output_shape(&plan);
  if (out.is_none()) output = allocate(shape.count, shape.values, dtype_of(layer.output_type));
  const auto result = [&] { return out.is_none() ? to_python(output, x) : nb::borrow(out); };

  if (return_indices) {
    if (!mask.is_none()) throw nb::value_error("mask: it cannot be combined with return_indices");
    const WriteArray indices = allocate(shape.count, shape.values, nb::dtype<std::int64_t>());
    auto* const positions = static_cast<std::int64_t*>(indices.data());
    check(without_gil([&] { return nnpool_run_with_indices(&plan, input.data(), output.data(), positions, nullptr); }));
    return nb::make_tuple(result(), to_python(indices, x));
  }
  if (mask.is_none()) {
    check(without_gil([&] { return nnpool_run(&plan, input.data(), output.data(), nullptr); }));
  } else {
    const ReadArray bytes = read_mask(mask, layer);
    const auto* const kept = static_cast<const std::uint8_t*>(bytes.data());
    check(without_gil([&] { return nnpool_run_masked(&plan, input.data(), kept, output.data(), nullptr); }));
  }
  return result();
}

bool is_true(nb::handle flag) { return static_cast<bool>(nb::bool_(flag)); }

nb::object pool(nb::handle x, const char* op, const char* layout, const char* mode, nb::handle kernel,
                nb::handle stride, nb::handle dilation, nb::handle pad_begin, nb::handle pad_end, const char* auto_pad,
                nb::handle ceil_mode, nb::handle output_size, nb::handle count_padding, nb::handle divisor, double p,
                nb::handle lp_mean, nb::handle clamp, nb::handle input_quant, nb::handle output_quant,
                const char* convention, nb::handle output_dtype, nb::handle empty_value, nb::handle mask,
                const char* index_base, nb::handle return_indices, nb::handle out) {
  nnpool_descriptor layer{};
  layer.size = sizeof layer;
  const ReadArray given = read_array(x, "x");
  layer.input_type = type_of(given, "x");
  layer.output_type = output_dtype.is_none() ? layer.input_type : named_type(output_dtype, "output_dtype");
  const ReadArray input = poolable(given);
  layer.input_shape = shape_of(input);
  layer.input_strides = strides_of(input);

  const std::size_t axes = std::max<std::size_t>(input.ndim(), 2) - 2;
  layer.op = read_op(op);
  layer.layout = read_layout(layout);
  layer.mode = read_mode(mode);
  layer.kernel = read_dims(kernel, axes, "kernel");
  layer.stride = read_dims(stride, axes, "stride");
  layer.dilation = read_dims(dilation, axes, "dilation");
  layer.pad_begin = read_dims(pad_begin, axes, "pad_begin");
  layer.pad_end = read_dims(pad_end, axes, "pad_end");
  layer.output_size = read_dims(output_size, axes, "output_size");
  layer.auto_pad = read_auto_pad(auto_pad);
  layer.ceil_mode = is_true(ceil_mode);
  layer.count_padding = is_true(count_padding);
  layer.lp_mean = is_true(lp_mean);
  layer.convention = read_convention(convention);
  layer.index_base = read_index_base(index_base);

  const auto fixed_divisor = read_integer(divisor, "divisor");
  const auto bounds = read_clamp(clamp);
  const auto input_quantization = read_quantization(input_quant, "input_quant");
  const auto output_quantization = read_quantization(output_quant, "output_quant");
  const auto empty = read_real(empty_value, "empty_value");
  // Only an Lp layer may be given an exponent, so the default counts as none.
  layer.p = p == 2 ? nullptr : &p;
  layer.divisor = pointer_to(fixed_divisor);
  layer.clamp = pointer_to(bounds);
  layer.input_quantization = pointer_to(input_quantization);
  layer.output_quantization = pointer_to(output_quantization);
  layer.empty_value = pointer_to(empty);
  return run(layer, input, x, mask, is_true(return_indices), out);
}

}  // namespace

void define_pool(nb::module_& module) {
  using namespace nb::literals;
  module.def("pool", pool, "x"_a, "op"_a, nb::kw_only(), "layout"_a = "channels_first", "mode"_a = "window",
             "kernel"_a = nb::none(), "stride"_a = nb::none(), "dilation"_a = nb::none(), "pad_begin"_a = nb::none(),
             "pad_end"_a = nb::none(), "auto_pad"_a = "explicit", "ceil_mode"_a = false, "output_size"_a = nb::none(),
             "count_padding"_a = false, "divisor"_a = nb::none(), "p"_a = 2.0, "lp_mean"_a = false,
             "clamp"_a = nb::none(), "input_quant"_a = nb::none(), "output_quant"_a = nb::none(),
             "convention"_a = "exact", "output_dtype"_a = nb::none(), "empty_value"_a = nb::none(),
             "mask"_a = nb::none(), "index_base"_a = "plane", "return_indices"_a = false, "out"_a = nb::none(),
             pool_doc);
}

}  // namespace nnpool::python
