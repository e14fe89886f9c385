// Checks a row microkernel against the scalar reference, within a GoogleTest test. The kernel may be one of
// nnpool's, or any function with the same signature: what it computes is read from its type.
#pragma once

// clang-format off
#include "nnpool/detail/base/hide_macros.hpp"
// clang-format on

#include <cstddef>
#include <cstdint>
#include <string>

#include "nnpool/testing/microkernel_subject.hpp"
#include "nnpool/testing/pool_tester.hpp"

namespace nnpool::testing {

// The setters are named after the arguments of RowParams::make and of the kernel. A stride of 0 leaves no gaps.
template <class T>
class RowPoolTester : public PoolTester<RowPoolTester<T>, T> {
 public:
  RowPoolTester& rows(std::int64_t count) { return this->set(rows_, count); }
  RowPoolTester& padding_rows(std::int64_t count) { return this->set(padding_rows_, count); }
  RowPoolTester& width(std::int64_t pixels) { return this->set(width_, pixels); }
  RowPoolTester& channels(std::int64_t count) { return this->set(channels_, count); }
  RowPoolTester& columns(const Window& one_axis) { return this->set(columns_, one_axis); }
  RowPoolTester& count_padding(bool on = true) { return this->set(count_padding_, on); }
  RowPoolTester& input_row_stride(std::int64_t stride) { return this->set(row_stride_, stride); }
  RowPoolTester& input_pixel_stride(std::int64_t stride) { return this->set(input_stride_, stride); }
  RowPoolTester& output_pixel_stride(std::int64_t stride) { return this->set(output_stride_, stride); }

  template <Op op>
  void test(RowKernel<T, op> kernel, const std::string& name = "under test") const {
    if (kernel == nullptr) return this->fail("the kernel is null: is its instruction set available?");
    const Descriptor one_row = Descriptor(op, Layout::channels_last, {1, width_, channels_}).window(columns_);
    const Status status = validate<T>(one_row);
    if (!status) return this->fail(status.message());

    // The same call as a layer of two axes, with one output row. The padding below it, which no window reaches, keeps
    // a convention from rounding it as a global pool.
    Layer whole = layer_of(one_row);
    const Axis along = resolve(whole, whole.axes.front());
    whole.axes = {{rows_, rows_ + padding_rows_, 1, padding_rows_, 1, 1, 1}, along};
    whole.auto_pad = AutoPad::none;
    whole.count_padding = count_padding_;
    const std::int64_t pixel = input_stride_ != 0 ? input_stride_ : channels_;
    const std::int64_t row = row_stride_ != 0 ? row_stride_ : width_ * pixel;
    const std::int64_t output_pixel = output_stride_ != 0 ? output_stride_ : channels_;
    whole.input_strides = {rows_ * row, row, pixel, 1};
    whole.output_strides = {along.output * output_pixel, along.output * output_pixel, output_pixel, 1};

    using Params = RowParams<T, op>;
    const auto call = [&](const T* input, T* output, const Params& params) {
      kernel(input, static_cast<std::size_t>(row), static_cast<std::size_t>(pixel), output,
             static_cast<std::size_t>(output_pixel), static_cast<std::size_t>(channels_), params);
    };
    this->run(whole.descriptor(), this->conditions_, [&](const Layer& layer) {
      const auto params = Params::make(rows_, width_, columns_, kernel_options(layer), padding_rows_);
      return microkernel_subject<T>(name, layer, params, call);
    });
  }

 private:
  std::int64_t rows_ = 1;
  std::int64_t padding_rows_ = 0;
  std::int64_t width_ = 1;
  std::int64_t channels_ = 1;
  Window columns_ = Window({1});
  bool count_padding_ = false;
  std::int64_t row_stride_ = 0;
  std::int64_t input_stride_ = 0;
  std::int64_t output_stride_ = 0;
};

}  // namespace nnpool::testing

#include "nnpool/detail/base/restore_macros.hpp"
