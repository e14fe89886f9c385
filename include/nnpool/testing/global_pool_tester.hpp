// Checks a global microkernel against the scalar reference, within a GoogleTest test. The kernel may be one of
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

// Floats are drawn from [0, 1) by default. On those, an average of up to 256 elements must be within 1e-6 of the true
// one, relatively; any other must be within the library's promise. Maxima and integers must be exact.
template <class T>
class GlobalPoolTester : public PoolTester<GlobalPoolTester<T>, T> {
 public:
  GlobalPoolTester() { this->conditions_.data = Data::unit; }

  GlobalPoolTester& elements(std::int64_t count) { return this->set(elements_, count); }
  GlobalPoolTester& channels(std::int64_t count) { return this->set(channels_, count); }
  // The default, 0, leaves no gaps.
  GlobalPoolTester& input_stride(std::int64_t stride) { return this->set(stride_, stride); }

  template <Op op, Layout layout>
  void test(GlobalKernel<T, op, layout> kernel, const std::string& name = "under test") const {
    if (kernel == nullptr) return this->fail("the kernel is null: is its instruction set available?");
    // PyTorch rounds a whole tensor of one channel as if it were channels-last. A kernel's one channel may be a tile of
    // many, so it is tried as such.
    const bool is_tile = layout == Layout::channels_first && channels_ == 1 && this->convention_ == Convention::pytorch;
    const std::int64_t channels = is_tile ? 2 : channels_;
    const Dims shape = layout == Layout::channels_first ? Dims{1, channels, elements_} : Dims{1, elements_, channels};
    const std::int64_t stride = stride_ != 0 ? stride_ : shape[2];
    Conditions conditions = this->conditions_;
    if (conditions.data == Data::unit && elements_ <= 256) conditions.relative_error = 1e-6;

    using Params = GlobalParams<T, op, layout>;
    const auto call = [&](const T* input, T* output, const Params& params) {
      kernel(input, static_cast<std::size_t>(stride), output, static_cast<std::size_t>(channels_), params);
      if (is_tile) kernel(input + stride, static_cast<std::size_t>(stride), output + 1, 1, params);
    };
    this->run(Descriptor(op, layout, shape).global().input_strides({shape[1] * stride, stride, 1}), conditions,
              [&](const Layer& layer) {
                return microkernel_subject<T>(name, layer, Params::make(elements_, kernel_options(layer)), call);
              });
  }

 private:
  std::int64_t elements_ = 1;
  std::int64_t channels_ = 1;
  std::int64_t stride_ = 0;
};

}  // namespace nnpool::testing

#include "nnpool/detail/base/restore_macros.hpp"
