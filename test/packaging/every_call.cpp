// Instantiates the whole interface for a 16-bit float and an integer type, which between them reach the code of the
// others. tools/run-matrix reads this file's symbols and warnings; nothing runs it.

#include <nnpool/compat/cmsis_nn.hpp>
#include <nnpool/fixed_point.hpp>
#include <nnpool/microkernels.hpp>
#include <nnpool/nnpool.hpp>

namespace {

using nnpool::Layout;
using nnpool::Op;

nnpool::Descriptor describe(const nnpool::Dims& sizes) {
  nnpool::Window window(sizes);
  window.stride(sizes)
      .dilation(sizes)
      .padding(sizes, sizes)
      .padding(sizes)
      .auto_pad(nnpool::AutoPad::valid)
      .ceil_mode();
  nnpool::Descriptor descriptor(Op::max, Layout::channels_last, {sizes[0], sizes.elements()});
  descriptor.global().adaptive(sizes).window(window.output_size(sizes)).count_padding().divisor(2).lp(2).clamp(0, 1);
  descriptor.quantization({1, 0}, {1, 0}).convention(nnpool::Convention::exact).index_base(nnpool::IndexBase::plane);
  return descriptor.empty_value(0).input_strides(sizes).output_strides(sizes);
}

template <class T>
bool call_plans(const nnpool::Descriptor& descriptor, const T* input, T* output, std::int64_t* indices) {
  const auto plan = nnpool::make_plan<T>(descriptor);
  if (!plan || !nnpool::validate<T>(descriptor) || *nnpool::output_shape(descriptor) != plan->output_shape()) {
    return plan.status().message() != nullptr && plan.status().code() == nnpool::StatusCode::ok;
  }
  plan->run(input, output, plan->part(0, plan->work_items()));
  return plan->kernel_name() != nnpool::isa_name(plan->isa()) && nnpool::pool(descriptor, input, output) &&
         plan->run_with_indices(input, output, indices) &&
         nnpool::max_unpool(Layout::channels_last, plan->output_shape(), input, indices, {1, 1, 1}, output);
}

bool call_float_output(const nnpool::Descriptor& descriptor, const nnpool::float16* input, float* output) {
  const auto plan = nnpool::make_plan<nnpool::float16, float>(descriptor);
  const std::uint8_t mask = 1;
  std::int32_t index = 0;
  return plan && plan->run_masked(input, &mask, output) && plan->run_with_indices(input, output, &index) &&
         nnpool::max_unpool(Layout::channels_last, {1, 1, 1}, output, &index, {1, 1, 1}, output + 1);
}

template <class T>
void call_microkernels(const T* input, T* output) {
  const auto options = nnpool::KernelOptions().clamp(0, 1);
  const auto global = nnpool::GlobalParams<T, Op::average, Layout::channels_first>::make(1, options);
  nnpool::global_average_cw<T>()(input, global->elements(), output, 1, *global);
  const auto row = nnpool::RowParams<T, Op::max>::make(1, 1, nnpool::Window({1}), options);
  nnpool::row_max<T>()(input, 1, 1, output, 1, row->output_width(), *row);
}

template <class T>
bool call_fixed_point(T* values, float* floats) {
  namespace fixed = nnpool::fixed;
  return fixed::exp(values, values, 1, 4) && fixed::log(values, values, 1, 4) &&
         fixed::reciprocal(values, values, 1, 4) && fixed::inv_sqrt(values, values, 1, 4) &&
         fixed::add(values, values, values, 1) && fixed::multiply(values, values, values, 1, 4) &&
         fixed::to_float(values, floats, 1, 4) && fixed::from_float(floats, values, 1, 4) && fixed::quantization<T>(4);
}

}  // namespace

bool call_everything(nnpool::float16* halves, std::int8_t* bytes, float* floats, std::int64_t* indices) {
  const nnpool::Descriptor descriptor = describe(nnpool::Dims(indices, 3));
  halves[0] = nnpool::float16(static_cast<float>(nnpool::bfloat16(static_cast<float>(halves[0]))));
  call_microkernels(halves, halves + 1);
  return call_plans(descriptor, halves, halves + 1, indices) && call_plans(descriptor, bytes, bytes + 1, indices) &&
         call_float_output(descriptor, halves, floats) && nnpool::pool(descriptor, bytes, floats) &&
         call_fixed_point(bytes, floats) &&
         nnpool::cmsis_nn::arm_avgpool_s8(1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 1, 1, bytes, nullptr, bytes + 1) == 0;
}
