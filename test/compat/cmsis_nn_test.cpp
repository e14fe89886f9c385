#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <nnpool/compat/cmsis_nn.hpp>
#include <nnpool/testing/guarded_buffer.hpp>
#include <nnpool/testing/reference.hpp>
#include <nnpool/testing/test_data.hpp>
#include <vector>

namespace nnpool::testing {
namespace {

using namespace cmsis_nn;

// The adapters need only the members' names, so these stand in for the types of arm_nn_types.h.
enum Outcome { kSuccess = 0, kArgumentError = -1 };
enum class ScopedOutcome : std::int8_t { success = 0, argument_error = -1 };
struct Sizes {
  std::int32_t n, h, w, c;
};
struct Params {
  struct {
    std::int32_t w, h;
  } stride, padding;
  struct {
    std::int32_t min, max;
  } activation;
};

struct CmsisCall {
  Params params;
  Sizes input, filter, output;

  Layer layer(Op op) const {
    const Axis height{input.h, filter.h, params.stride.h, params.padding.h, 0, 1, output.h};
    const Axis width{input.w, filter.w, params.stride.w, params.padding.w, 0, 1, output.w};
    Layer result{op, Layout::channels_last, Mode::window, input.n, input.c, {height, width}};
    result.convention = Convention::tflite;
    result.clamp_min = params.activation.min;
    result.clamp_max = params.activation.max;
    return result;
  }
};

// The input must come back unchanged.
template <class T, class Function>
void expect_reference(const Layer& layer, Function function) {
  const GuardedBuffer<T> input(static_cast<std::size_t>(layer.input_shape().elements()), Guard::after);
  Random random(1);
  for (T& value : input) value = static_cast<T>(random.bits());
  const std::vector<T> before(input.begin(), input.end());
  const std::vector<Expected> want = Reference(layer, element_type<T>(), input.data()).all();
  const GuardedBuffer<T> output(want.size(), Guard::after);
  ASSERT_EQ(function(input.data(), output.data()), kSuccess);
  for (std::size_t i = 0; i < want.size(); ++i) ASSERT_EQ(output[i], want[i].value) << "at " << i;
  EXPECT_TRUE(std::equal(before.begin(), before.end(), input.begin()));
}

template <class T, class Function>
void expect_call(const CmsisCall& call, Op op, Function function) {
  expect_reference<T>(call.layer(op), [&](const T* input, T* output) {
    return function(nullptr, &call.params, &call.input, input, &call.filter, &call.output, output);
  });
}

TEST(CmsisNn, TheOutputSizeMayBeBelowAtOrAboveTheComputedOne) {
  // The computed size is 4 by 3.
  for (const std::int32_t extra : {-1, 0, 1}) {
    CmsisCall call{{{3, 2}, {1, 0}, {-100, 90}}, {2, 9, 10, 19}, {0, 3, 4, 0}, {0, 4 + extra, 3 + extra, 0}};
    expect_call<std::int8_t>(call, Op::average, arm_avgpool_s8<Params, Sizes>);
    expect_call<std::int8_t>(call, Op::max, arm_max_pool_s8<Params, Sizes>);
    call.params.activation = {-9000, 30000};
    expect_call<std::int16_t>(call, Op::average, arm_avgpool_s16<Params, Sizes>);
    expect_call<std::int16_t>(call, Op::max, arm_max_pool_s16<Params, Sizes>);
  }
}

template <class Real>
struct FloatParams {
  struct {
    std::int32_t w, h;
  } stride, padding;
  struct {
    Real min, max;
  } activation;
};

// The window is 1x2, with one column of padding before the input and none of it counted.
template <class Real, class Function>
std::vector<float> pool_floats(Function function, std::int32_t padding = 1) {
  const FloatParams<Real> params{{2, 1}, {padding, 0}, {Real(-2.5F), Real(6.0F)}};
  const Sizes input_dims{1, 1, 5, 1}, filter{0, 1, 2, 0}, output_dims{0, 1, 3, 0};
  const std::vector<Real> input{Real(-4.0F), Real(1.0F), Real(2.0F), Real(3.0F), Real(8.0F)};
  std::vector<Real> output(3, Real(9.0F));
  EXPECT_EQ(function(nullptr, &params, &input_dims, input.data(), &filter, &output_dims, output.data()),
            padding == 1 ? kSuccess : kArgumentError);
  return {static_cast<float>(output[0]), static_cast<float>(output[1]), static_cast<float>(output[2])};
}

TEST(CmsisNn, TheFloatCallsClampAndRefuseEmptyWindows) {
  const std::vector<float> means{-2.5, 1.5, 5.5}, maxima{-2.5, 2, 6};
  EXPECT_EQ(pool_floats<float>(arm_avg_pool_f32<FloatParams<float>, Sizes>), means);
  EXPECT_EQ(pool_floats<float>(arm_max_pool_f32<FloatParams<float>, Sizes>), maxima);
  EXPECT_EQ(pool_floats<float16>(arm_avg_pool_f16<FloatParams<float16>, Sizes>), means);
  EXPECT_EQ(pool_floats<float16>(arm_max_pool_f16<FloatParams<float16>, Sizes>), maxima);
  EXPECT_EQ(pool_floats<float>(arm_max_pool_f32<FloatParams<float>, Sizes>, 2), std::vector<float>(3, 9));
}

TEST(CmsisNn, NoCoreNeedsABuffer) {
  for (const auto query : {arm_avgpool_s8_get_buffer_size_dsp, arm_avgpool_s8_get_buffer_size_mve,
                           arm_avgpool_s16_get_buffer_size_dsp, arm_avgpool_s16_get_buffer_size_mve}) {
    EXPECT_EQ(query(2, 101), 0);
  }
}

TEST(CmsisNn, TheSixteenArgumentFormNeedsNoScratch) {
  const CmsisCall benchmark{{{2, 2}, {0, 0}, {-128, 127}}, {1, 2, 4, 101}, {0, 2, 2, 0}, {0, 1, 2, 0}};
  expect_reference<std::int8_t>(benchmark.layer(Op::average), [](std::int8_t* input, std::int8_t* output) {
    return arm_avgpool_s8(2, 4, 1, 2, 2, 2, 2, 2, 0, 0, -128, 127, 101, input, nullptr, output);
  });
  // No two of these arguments are equal, so none can be taken for another.
  const CmsisCall uneven{{{2, 3}, {1, 0}, {-9, 12}}, {1, 20, 17, 11}, {0, 5, 4, 0}, {0, 6, 8, 0}};
  expect_reference<std::int8_t>(uneven.layer(Op::average), [](std::int8_t* input, std::int8_t* output) {
    return arm_avgpool_s8(20, 17, 6, 8, 3, 2, 5, 4, 0, 1, -9, 12, 11, input, nullptr, output);
  });
  EXPECT_EQ(arm_avgpool_s8_get_buffer_size(2, 101), 0);
  EXPECT_EQ(arm_avgpool_s16_get_buffer_size(2, 101), 0);
}

TEST(CmsisNn, BadArgumentsWriteNothing) {
  const CmsisCall good{{{2, 2}, {0, 0}, {-128, 127}}, {1, 2, 4, 1}, {0, 2, 2, 0}, {0, 1, 2, 0}};
  const std::vector<std::int8_t> input(8, 1);
  std::vector<std::int8_t> output(8, 7);
  const auto run = [&](const CmsisCall& call, const std::int8_t* from) {
    return arm_avgpool_s8(&call, &call.params, &call.input, from, &call.filter, &call.output, output.data());
  };
  std::vector<CmsisCall> bad(4, good);
  bad[0].input.n = 0;
  bad[1].output.w = 3;
  bad[2].params.stride.h = 0;
  bad[3].params.activation = {1, 0};
  for (const CmsisCall& call : bad) EXPECT_EQ(run(call, input.data()), kArgumentError);
  EXPECT_EQ(run(good, nullptr), kArgumentError);
  EXPECT_EQ(run(good, output.data()), kArgumentError);
  EXPECT_EQ(output, std::vector<std::int8_t>(8, 7));
  EXPECT_EQ(run(good, input.data()), kSuccess);
}

TEST(CmsisNn, TheStatusActsAsAnIntOrAnyEnum) {
  const ArmStatus status(-1);
  const int number = status;
  const Outcome plain = status;
  const ScopedOutcome scoped = status;
  EXPECT_EQ(number, -1);
  EXPECT_EQ(plain, kArgumentError);
  EXPECT_EQ(scoped, ScopedOutcome::argument_error);
  EXPECT_TRUE(status == -1 && 0 != status && status < 0);
  EXPECT_TRUE(status != kSuccess && kArgumentError == status);
  EXPECT_TRUE(ScopedOutcome::success != status && status == ScopedOutcome::argument_error);
}

}  // namespace
}  // namespace nnpool::testing
