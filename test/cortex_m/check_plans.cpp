// Compares plans and fixed point with nnpool's scalar reference, for each part that a TESTS_ macro names. It also shows
// that the CMSIS-NN calls, which check their arguments themselves on Cortex-M, refuse what plans refuse.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <nnpool/compat/cmsis_nn.hpp>
#include <nnpool/fixed_point.hpp>
#include <nnpool/nnpool.hpp>
#include <nnpool/testing/fixed_point_reference.hpp>
#include <nnpool/testing/reference.hpp>
#include <type_traits>

#include "board.hpp"
#include "draw.hpp"
#include "guarded_input.hpp"
#include "measure.hpp"

namespace {

using nnpool::Convention;
using nnpool::Layout;
using nnpool::Op;
using nnpool::testing::Layer;

constexpr std::uint32_t promised_stack = 32 * 1024;
std::uint32_t deepest_stack = 0;

bool fail(const char* what, std::int64_t which) {
  print(what);
  print(which);
  print("\n");
  return false;
}

Layer layer_of(const Arguments& a, Op op, Layout layout) {
  const Params& p = a.params;
  return {op,
          layout,
          nnpool::testing::Mode::window,
          a.input.n,
          a.input.c,
          {{a.input.h, a.filter.h, p.stride.h, p.padding.h, 0, 1, a.output.h},
           {a.input.w, a.filter.w, p.stride.w, p.padding.w, 0, 1, a.output.w}}};
}

template <class T>
Layer draw_plan_layer(Random& random) {
  // The reference keeps 40 bytes for each output.
  Arguments a = draw_layer(random, 128);
  while (a.output_elements() > 600) a = draw_layer(random, 128);
  constexpr Op ops[] = {Op::max, Op::average, Op::average, Op::sum, Op::lp};
  const Op op = ops[random.between(0, 4)];
  Layer layer = layer_of(a, op, random.one_in(2) ? Layout::channels_first : Layout::channels_last);
  if (op == Op::average && random.one_in(3)) {
    layer.convention = Convention::tflite;
  } else if (std::is_integral_v<T> && random.one_in(2)) {
    layer.input_quantization = {0.25F, random.between(0, 9)};
    layer.output_quantization = {0.1F * static_cast<float>(random.between(1, 30)), random.between(0, 9)};
  }
  if (random.one_in(4)) layer.clamp_min = 3;
  return layer;
}

template <class T>
bool plans_pass() {
  static T output[most_drawn_outputs];
  for (std::uint32_t seed = 1; seed <= 150; ++seed) {
    Random random(seed);
    const Layer layer = draw_plan_layer<T>(random);
    const auto count = static_cast<std::size_t>(layer.input_shape().elements());
    T* const input = guarded_input<T>(random.one_in(2) ? Guard::before : Guard::after, count);
    std::generate_n(input, count, [&] { return static_cast<T>(static_cast<std::int16_t>(random.bits())); });

    const auto plan = nnpool::make_plan<T>(layer.descriptor());
    if (!plan) return fail("a plan was refused, for seed ", seed);
    deepest_stack =
        std::max(deepest_stack, measure([&] { plan->run(input, output); }, promised_stack + 1024).stack_bytes);
    const auto expected = nnpool::testing::Reference(layer, nnpool::testing::element_type<T>(), input).all();
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (!expected[i].accepts(output[i])) return fail("a plan's output is wrong, for seed ", seed);
    }
  }
  return true;
}

template <class T>
bool refusals_agree(Call<T>* average) {
  static T output[most_drawn_outputs];
  for (std::uint32_t seed = 1; seed <= 3000; ++seed) {
    Random random(seed);
    const Arguments a = draw_hostile_layer(random, 128, sizeof(T));
    const Params& p = a.params;
    nnpool::Descriptor descriptor(Op::average, Layout::channels_last, {a.input.n, a.input.h, a.input.w, a.input.c});
    descriptor
        .window(nnpool::Window({a.filter.h, a.filter.w})
                    .stride({p.stride.h, p.stride.w})
                    .padding({p.padding.h, p.padding.w}, {})
                    .output_size({a.output.h, a.output.w}))
        .clamp(p.activation.min, p.activation.max)
        .convention(Convention::tflite);
    // CMSIS-NN refuses an empty batch, which a plan takes.
    const bool planned = a.input.n != 0 && nnpool::make_plan<T>(descriptor);
    const bool called =
        average(nullptr, &p, &a.input, guarded_input<T>(Guard::before, 0), &a.filter, &a.output, output) == 0;
    if (planned != called) return fail("a plan and a call disagree on whether to refuse, for seed ", seed);
  }
  return true;
}

/// Tries every format, on 256 inputs that span the type.
template <class T>
bool fixed_point_passes() {
  using nnpool::testing::FixedPointFunction;
  constexpr int count = 256, lowest = std::numeric_limits<T>::min(), greatest = std::numeric_limits<T>::max();
  T input[count], output[count];
  for (int i = 0; i < count; ++i) input[i] = static_cast<T>(lowest + i * ((greatest - lowest) / (count - 1)));
  for (int bits = 0; bits <= std::numeric_limits<T>::digits; ++bits) {
    const auto agrees = [&](FixedPointFunction function, nnpool::Status status) {
      return status && std::equal(input, input + count, output, [&](T q, T result) {
               return result == nnpool::testing::fixed_point_reference(function, q, bits, lowest, greatest);
             });
    };
    if (!agrees(FixedPointFunction::exp, nnpool::fixed::exp(input, output, count, bits)) ||
        !agrees(FixedPointFunction::log, nnpool::fixed::log(input, output, count, bits)) ||
        !agrees(FixedPointFunction::reciprocal, nnpool::fixed::reciprocal(input, output, count, bits)) ||
        !agrees(FixedPointFunction::inv_sqrt, nnpool::fixed::inv_sqrt(input, output, count, bits))) {
      return fail("a fixed-point function is wrong, with fractional bits ", bits);
    }
  }
  return true;
}

template <class T>
int average(const void* context, const Params* params, const Sizes* input_dims, const T* input,
            const Sizes* filter_dims, const Sizes* output_dims, T* output) {
  if constexpr (sizeof(T) == 1) {
    return nnpool::cmsis_nn::arm_avgpool_s8(context, params, input_dims, input, filter_dims, output_dims, output);
  } else {
    return nnpool::cmsis_nn::arm_avgpool_s16(context, params, input_dims, input, filter_dims, output_dims, output);
  }
}

}  // namespace

int run() {
  bool passed = true;
#ifdef TESTS_s8
  passed = passed && plans_pass<std::int8_t>() && refusals_agree(average<std::int8_t>);
#endif
#ifdef TESTS_s16
  passed = passed && plans_pass<std::int16_t>() && refusals_agree(average<std::int16_t>);
#endif
#ifdef TESTS_f32
  passed = passed && plans_pass<float>();
#endif
#ifdef TESTS_fixed
  passed = passed && fixed_point_passes<std::int8_t>() && fixed_point_passes<std::int16_t>();
#endif
  print("the deepest stack of a plan was ");
  print(deepest_stack);
  print(" bytes\n");
  return passed && deepest_stack <= promised_stack ? 0 : 1;
}
