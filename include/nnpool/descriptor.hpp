// What to pool. Setters change the object and return it. They never fail: make_plan validates everything at once.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/compiler.hpp"
#include "nnpool/dims.hpp"

namespace nnpool {

enum class Op { max, average, sum, lp, min };
/// N,C,spatial... or N,spatial...,C, with one to three spatial axes.
enum class Layout { channels_first, channels_last };
enum class AutoPad { none, valid, same_upper, same_lower };
/// Whose integer rounding to reproduce. Float types ignore it.
enum class Convention { exact, tflite, tflite_mean, onnxruntime, pytorch };
/// How indices count. Below, b is the batch item, c the channel, P the cells in a plane, and i a cell's row-major
/// position in its plane.
enum class IndexBase {
  plane,                ///< i, as in PyTorch.
  tensor,               ///< (b * C + c) * P + i, as in ONNX.
  tensor_column_major,  ///< The same with the first spatial axis fastest, as with ONNX's storage_order = 1.
  memory,               ///< The position in the dense input, as with TensorFlow's include_batch_in_index.
};

/// A stored integer q means scale * (q - zero_point).
struct Quantization {
  float scale;
  std::int32_t zero_point;
};

namespace detail {

enum class Mode { unset, window, global, adaptive };

struct WindowFields {
  Dims kernel, stride, dilation, pad_begin, pad_end, output_size;
  AutoPad auto_pad;
  bool ceil_mode;
};

struct DescriptorFields {
  Op op;
  Layout layout;
  Dims input_shape;
  Mode mode;
  WindowFields window;
  Dims adaptive_size, input_strides, output_strides;
  bool count_padding, has_divisor, has_lp, lp_mean, has_quantization, has_empty_value;
  std::int64_t divisor;
  double p, clamp_min, clamp_max, empty_value;
  Quantization input_quantization, output_quantization;
  Convention convention;
  IndexBase index_base;
};

}  // namespace detail

/// A sliding window. Each Dims has one value per spatial axis; an empty one means the default.
class Window {
 public:
  NNPOOL_TAGGED explicit Window(const Dims& kernel) noexcept : fields_{} { fields_.kernel = kernel; }

  /// Default 1.
  NNPOOL_TAGGED Window& stride(const Dims& steps) noexcept {
    fields_.stride = steps;
    return *this;
  }
  /// Default 1.
  NNPOOL_TAGGED Window& dilation(const Dims& spacing) noexcept {
    fields_.dilation = spacing;
    return *this;
  }
  /// Default 0.
  NNPOOL_TAGGED Window& padding(const Dims& begin, const Dims& end) noexcept {
    fields_.pad_begin = begin;
    fields_.pad_end = end;
    return *this;
  }
  /// The same padding at the begin and at the end.
  NNPOOL_TAGGED Window& padding(const Dims& both) noexcept { return padding(both, both); }
  /// Anything but `none` overrides padding() and ceil_mode().
  NNPOOL_TAGGED Window& auto_pad(AutoPad rule) noexcept {
    fields_.auto_pad = rule;
    return *this;
  }
  /// Rounds the output size up, less a last window that would start in the end padding.
  NNPOOL_TAGGED Window& ceil_mode(bool on = true) noexcept {
    fields_.ceil_mode = on;
    return *this;
  }
  /// Replaces the computed size. Taps past the end padding never count toward the divisor.
  NNPOOL_TAGGED Window& output_size(const Dims& size) noexcept {
    fields_.output_size = size;
    return *this;
  }

  /// Not public: its type lives in detail/.
  NNPOOL_TAGGED const detail::WindowFields& fields() const noexcept { return fields_; }

 private:
  detail::WindowFields fields_;
};

/// One pooling layer, less its element type. One of window(), global() and adaptive() is required; the last wins.
class Descriptor {
 public:
  NNPOOL_TAGGED Descriptor(Op op, Layout layout, const Dims& input_shape) noexcept : fields_{} {
    fields_.op = op;
    fields_.layout = layout;
    fields_.input_shape = input_shape;
    fields_.p = 2;
    fields_.clamp_min = -static_cast<double>(detail::builtin::infinity);
    fields_.clamp_max = static_cast<double>(detail::builtin::infinity);
    fields_.input_quantization = fields_.output_quantization = {1, 0};
  }

  NNPOOL_TAGGED Descriptor& window(const Window& sliding) noexcept {
    fields_.mode = detail::Mode::window;
    fields_.window = sliding.fields();
    return *this;
  }
  NNPOOL_TAGGED Descriptor& global() noexcept {
    fields_.mode = detail::Mode::global;
    return *this;
  }
  /// Output o of O covers cells floor(o * I / O) up to ceil((o + 1) * I / O).
  NNPOOL_TAGGED Descriptor& adaptive(const Dims& output_size) noexcept {
    fields_.mode = detail::Mode::adaptive;
    fields_.adaptive_size = output_size;
    return *this;
  }
  /// Padding counts toward the divisor. Ignored where it has no effect.
  NNPOOL_TAGGED Descriptor& count_padding(bool on = true) noexcept {
    fields_.count_padding = on;
    return *this;
  }
  /// A fixed divisor for an average, or for the mean under an Lp root.
  NNPOOL_TAGGED Descriptor& divisor(std::int64_t value) noexcept {
    fields_.has_divisor = true;
    fields_.divisor = value;
    return *this;
  }
  /// The exponent of Op::lp (default 2). With `mean`, the sum of powers is divided before the root.
  NNPOOL_TAGGED Descriptor& lp(double p, bool mean = false) noexcept {
    fields_.has_lp = true;
    fields_.p = p;
    fields_.lp_mean = mean;
    return *this;
  }
  /// Bounds on the stored output values. An infinity leaves its end open, and NaN outputs stay NaN.
  NNPOOL_TAGGED Descriptor& clamp(double min, double max) noexcept {
    fields_.clamp_min = min;
    fields_.clamp_max = max;
    return *this;
  }
  /// Integer types only. Default: scale 1, zero point 0.
  NNPOOL_TAGGED Descriptor& quantization(Quantization input, Quantization output) noexcept {
    fields_.has_quantization = true;
    fields_.input_quantization = input;
    fields_.output_quantization = output;
    return *this;
  }
  NNPOOL_TAGGED Descriptor& convention(Convention rounding) noexcept {
    fields_.convention = rounding;
    return *this;
  }
  NNPOOL_TAGGED Descriptor& index_base(IndexBase base) noexcept {
    fields_.index_base = base;
    return *this;
  }
  /// The result of a window that holds no cell, as a stored output value, before the clamp. Its index is -1. Without
  /// this such a window is refused, and a batch item that is all masked gives 0.
  NNPOOL_TAGGED Descriptor& empty_value(double value) noexcept {
    fields_.has_empty_value = true;
    fields_.empty_value = value;
    return *this;
  }
  /// In elements, one per axis in the shape's order; empty means dense. The last is 1, and the others are any that
  /// are not negative, so the view may be permuted or broadcast.
  NNPOOL_TAGGED Descriptor& input_strides(const Dims& strides) noexcept {
    fields_.input_strides = strides;
    return *this;
  }
  /// As input_strides(), in any order that keeps the elements apart.
  NNPOOL_TAGGED Descriptor& output_strides(const Dims& strides) noexcept {
    fields_.output_strides = strides;
    return *this;
  }

  /// Not public: its type lives in detail/.
  NNPOOL_TAGGED const detail::DescriptorFields& fields() const noexcept { return fields_; }

 private:
  detail::DescriptorFields fields_;
};

}  // namespace nnpool
