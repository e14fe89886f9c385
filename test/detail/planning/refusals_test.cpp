// Each way in which a descriptor can be bad: its code, the words that name its field and cause, and no write.
#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <nnpool/nnpool.hpp>
#include <set>
#include <string>
#include <vector>

#include "support/tested_types.hpp"

namespace nnpool::testing {
namespace {

constexpr std::int64_t kLimit = std::numeric_limits<std::int32_t>::max();
constexpr StatusCode kInvalid = StatusCode::invalid_argument;
constexpr StatusCode kTooLarge = StatusCode::too_large;
constexpr StatusCode kUnsupported = StatusCode::unsupported;

Descriptor shaped(const Dims& shape) { return {Op::average, Layout::channels_first, shape}; }
Descriptor with(const Window& window) { return shaped({1, 2, 4, 5}).window(window); }
Window square() { return Window({2, 2}); }
Descriptor layer(Op op = Op::average) { return Descriptor(op, Layout::channels_first, {1, 2, 4, 5}).window(square()); }
Descriptor under(Convention convention, Op op = Op::average) { return layer(op).convention(convention); }

class Refusals : public ::testing::Test {
 protected:
  // The pointers are null, so any read or write would crash.
  template <class T = float>
  void expect(const Descriptor& descriptor, StatusCode code, const char* field, const char* cause) {
    const auto plan = make_plan<T>(descriptor);
    check({validate<T>(descriptor), plan.status(), pool<T>(descriptor, nullptr, nullptr)}, code, field, cause);
    EXPECT_FALSE(plan);
  }

  void check(const std::vector<Status>& statuses, StatusCode code, const char* field, const char* cause) {
    SCOPED_TRACE(std::string(field) + ": " + cause);
    for (const Status& status : statuses) {
      const std::string message = status.message();
      EXPECT_EQ(status.code(), code) << message;
      EXPECT_NE(message.find(field), std::string::npos) << message;
      EXPECT_NE(message.find(cause), std::string::npos) << message;
    }
    messages_.insert(statuses.front().message());
  }

  std::set<std::string> messages_;
};

TEST_F(Refusals, Shapes) {
  expect(shaped({1, 2}).global(), kInvalid, "input_shape", "3 to 5");
  expect(shaped({1, 2, 3, 4, 5, 6}).global(), kInvalid, "input_shape", "3 to 5");
  expect(shaped({-1, 2, 4}).global(), kInvalid, "input_shape", "negative");
  expect(shaped({1, 2, 0, 5}).global(), kInvalid, "input_shape", "zero");
  expect(shaped({0, 2, 0, 5}).global(), kInvalid, "input_shape", "zero");
  expect(shaped({1, 1, kLimit + 1}).global(), kTooLarge, "input_shape", "2^31");
  expect(shaped({1, 1, 65536, 32768}).global(), kTooLarge, "input_shape", "taps");
  expect(shaped({kLimit, kLimit, kLimit}).global(), kTooLarge, "input_shape", "ptrdiff_t");
  expect(shaped({kLimit, kLimit, 1}).global(), kTooLarge, "input_shape", "ptrdiff_t");
  expect(shaped({1, 2, 4, 5}), kInvalid, "mode", "window()");
}

TEST_F(Refusals, Windows) {
  expect(with(Window({2})), kInvalid, "kernel", "per spatial axis");
  expect(with(Window({2, 0})), kInvalid, "kernel", "less than 1");
  expect(with(Window({5, 2})), kInvalid, "kernel", "no output");
  expect(with(Window({2, kLimit + 1})), kTooLarge, "kernel", "2^31");
  expect(with(Window({65536, 32768}).auto_pad(AutoPad::same_upper)), kTooLarge, "kernel", "taps");
  expect(with(square().stride({1, 1, 1})), kInvalid, "stride", "per spatial axis");
  expect(with(square().stride({0, 1})), kInvalid, "stride", "less than 1");
  expect(with(square().stride({1, kLimit + 1})), kTooLarge, "stride", "2^31");
  expect(with(square().dilation({1, -1})), kInvalid, "dilation", "less than 1");
  expect(with(square().dilation({kLimit + 1, 1})), kTooLarge, "dilation", "2^31");
  expect(with(square().padding({-1, 0}, {0, 0})), kInvalid, "padding (begin)", "less than 0");
  expect(with(square().padding({0, 0}, {0})), kInvalid, "padding (end)", "per spatial axis");
  expect(with(square().padding({0, 0}, {0, kLimit + 1})), kTooLarge, "padding", "2^31");
  expect(with(square().padding({0, 2}, {0, 0})), kInvalid, "padding", "padding alone");
  expect(with(square().padding({0, 0}, {2, 0})), kInvalid, "padding", "padding alone");
  expect(with(square().output_size({5, 4})), kInvalid, "output_size", "padding alone");
  expect(with(square().output_size({0, 4})), kInvalid, "output_size", "less than 1");
  expect(shaped({0, 2, 4, 5}).window(Window({5, 2})), kInvalid, "kernel", "no output");
  expect(layer().adaptive({2}), kInvalid, "adaptive", "per spatial axis");
  expect(layer().adaptive({2, 0}), kInvalid, "adaptive", "less than 1");
  expect(layer().adaptive({2, kLimit + 1}), kTooLarge, "adaptive", "2^31");
}

TEST_F(Refusals, Enumerators) {
  expect(layer(static_cast<Op>(5)), kInvalid, "op", "enumerator");
  expect(Descriptor(Op::max, static_cast<Layout>(-1), {1, 2, 4}).global(), kInvalid, "layout", "enumerator");
  expect(with(square().auto_pad(static_cast<AutoPad>(4))), kInvalid, "auto_pad", "enumerator");
  expect<std::int8_t>(under(static_cast<Convention>(5)), kInvalid, "convention", "enumerator");
  expect(layer(Op::max).index_base(static_cast<IndexBase>(4)), kInvalid, "index_base", "enumerator");
}

TEST_F(Refusals, Options) {
  for (const Op op : {Op::max, Op::sum, Op::lp}) expect(layer(op).divisor(4), kInvalid, "divisor", "divides nothing");
  expect(layer().divisor(0), kInvalid, "divisor", "less than 1");
  expect(layer().divisor(kLimit + 1), kTooLarge, "divisor", "2^31");
  expect(layer().lp(2), kInvalid, "lp", "other than");
  for (const double p : {0.0, -1.0, kInfinity, kNan})
    expect(layer(Op::lp).lp(p), kInvalid, "lp", "finite and positive");
  expect<std::int16_t>(layer(Op::lp).lp(3), kUnsupported, "lp", "1 or 2");
  expect(layer().clamp(kNan, 1), kInvalid, "clamp", "NaN");
  expect(layer().clamp(0, kNan), kInvalid, "clamp", "NaN");
  expect(layer().clamp(1, 0), kInvalid, "clamp", "empty");
  for (const double value : {128.0, -129.0, kInfinity, kNan}) {
    expect<std::int8_t>(layer().empty_value(value), kInvalid, "empty_value", "outside");
  }
  expect<std::int16_t>(layer().empty_value(0.5), kInvalid, "empty_value", "fractional");
}

TEST_F(Refusals, EachFaultOfQuantizationHasItsOwnMessage) {
  for (const double bad : {0.0, -1.0, kInfinity, kNan}) {
    const auto scale = static_cast<float>(bad);
    expect<std::int8_t>(layer().quantization({scale, 0}, {1, 0}), kInvalid, "input scale", "positive and finite");
    expect<std::int8_t>(layer().quantization({1, 0}, {scale, 0}), kInvalid, "output scale", "positive and finite");
  }
  expect<std::int8_t>(layer().quantization({1, 128}, {1, 0}), kInvalid, "input zero point", "outside");
  expect<std::uint8_t>(layer().quantization({1, 0}, {1, -1}), kInvalid, "output zero point", "outside");
  expect<std::int16_t>(layer().quantization({1, -32769}, {1, 0}), kInvalid, "input zero point", "outside");
  expect<std::uint8_t>(layer().clamp(7, 6), kInvalid, "clamp", "empty");
  expect<std::uint8_t>(layer().clamp(0.5, 6), kInvalid, "clamp", "fractional");
  expect(layer().quantization({1, 0}, {1, 0}), kInvalid, "quantization", "float");
  expect<float16>(layer().quantization({1, 0}, {1, 0}), kInvalid, "quantization", "float");
  expect<bfloat16>(layer().quantization({1, 0}, {1, 0}), kInvalid, "quantization", "float");
  EXPECT_EQ(messages_.size(), 7U);
}

TEST_F(Refusals, WhatAConventionDoesNotDefine) {
  const auto refuse = [&](const Descriptor& descriptor, const char* cause) {
    expect<std::int8_t>(descriptor, kUnsupported, "convention", cause);
  };
  for (const Convention peer :
       {Convention::tflite, Convention::tflite_mean, Convention::onnxruntime, Convention::pytorch}) {
    refuse(under(peer, Op::sum).global(), "sum");
    refuse(under(peer, Op::lp).global(), "lp");
    refuse(under(peer, Op::max).quantization({1, 0}, {1, 1}), "max");
    refuse(under(peer).window(square().dilation({2, 1})), "dilation");
    refuse(under(peer).global().divisor(3), "divisor");
  }
  refuse(under(Convention::tflite).adaptive({3, 3}), "adaptive");
  refuse(under(Convention::tflite).quantization({1, 0}, {2, 0}), "equal");
  refuse(under(Convention::tflite).window(square().padding({0, 0}, {1, 1})).count_padding(), "count_padding");
  refuse(under(Convention::tflite_mean), "global");
  refuse(under(Convention::onnxruntime).adaptive({3, 3}), "adaptive");
  refuse(under(Convention::onnxruntime).window(Window({4, 5})).divisor(3), "divisor");
  refuse(under(Convention::onnxruntime).global().quantization({5120, 0}, {1, 0}), "256");
  refuse(under(Convention::pytorch).quantization({1, 0}, {1, 1}), "equal");
  refuse(shaped({1, 2, 3, 4, 5}).global().convention(Convention::pytorch), "3-D");
  expect<std::int16_t>(under(Convention::onnxruntime), kUnsupported, "onnxruntime", "8-bit");
  expect<std::int16_t>(under(Convention::pytorch), kUnsupported, "pytorch", "8-bit");
}

TEST_F(Refusals, Strides) {
  constexpr std::int64_t kHuge = std::numeric_limits<std::int64_t>::max() / 4;
  expect(layer().input_strides({20, 5, 1}), kInvalid, "input_strides", "per axis");
  expect(layer().input_strides({80, 40, 10, 2}), kInvalid, "input_strides", "not 1");
  expect(layer().input_strides({40, 1, 10, 2}), kInvalid, "input_strides", "Layout::channels_last would fit");
  expect(Descriptor(Op::max, Layout::channels_last, {1, 4, 5, 2}).global().input_strides({40, 5, 1, 20}), kInvalid,
         "input_strides", "Layout::channels_first would fit");
  expect(layer().input_strides({40, -20, 5, 1}), kInvalid, "input_strides", "axis 1 is negative");
  expect(layer().input_strides({2 * kHuge, kHuge, 5, 1}), kTooLarge, "input_strides", "ptrdiff_t");
  expect(shaped({kLimit, kLimit, 2}).global().input_strides({0, 0, 1}), kTooLarge, "input_shape", "ptrdiff_t");
  expect(shaped({2, 1, 5}).adaptive({5}).output_strides({4, 100, 1}), kInvalid, "output_strides",
         "axis 0 would overlap");
  expect(shaped({2, 8, 1}).global().output_strides({7, 1, 8}), kInvalid, "output_strides", "axis 0 would overlap");
  expect(layer().output_strides({24, 11, 4, 1}), kInvalid, "output_strides", "axis 1 would overlap");
  expect(layer().output_strides({24, 4, 7, 1}), kInvalid, "output_strides", "axis 2 would overlap");
  expect(layer().output_strides({24, 0, 4, 1}), kInvalid, "output_strides", "axis 1 would overlap");
  expect(layer().output_strides({24, 12, 4, 0}), kInvalid, "output_strides", "not 1");
  expect(layer().output_strides({2 * kHuge, kHuge, 4, 1}), kTooLarge, "output_strides", "ptrdiff_t");
}

TEST_F(Refusals, AnAbsentInstructionSet) {
  std::vector<Isa> isas{static_cast<Isa>(99), static_cast<Isa>(-1)};
  isas.insert(isas.end(), std::begin(all_isas), std::end(all_isas));
  for (const Isa isa : isas) {
    if (!isa_available(isa)) check({make_plan<float>(layer(), isa).status()}, kUnsupported, "isa", "not have");
  }
  EXPECT_FALSE(messages_.empty());
}

TEST_F(Refusals, IndicesOfAnythingButMaxAndMin) {
  for (const Op op : {Op::average, Op::sum, Op::lp}) {
    std::int64_t index = -7;
    check({make_plan<float>(layer(op))->run_with_indices(nullptr, nullptr, &index)}, kInvalid, "indices", "max");
    EXPECT_EQ(index, -7);
  }
}

TEST(Acceptance, OptionsThatHaveNoEffectAreIgnored) {
  EXPECT_TRUE(validate<float>(under(Convention::tflite_mean, Op::lp).count_padding().index_base(IndexBase::tensor)));
  EXPECT_TRUE(validate<std::int16_t>(under(Convention::pytorch, Op::max).count_padding()));
  EXPECT_TRUE(validate<std::int8_t>(under(Convention::tflite_mean).global().count_padding()));
  EXPECT_TRUE(validate<std::int8_t>(under(Convention::tflite).count_padding()));
  EXPECT_TRUE(validate<std::uint8_t>(layer().clamp(-kInfinity, 1e30)));
}

TEST(Acceptance, EmptyTensorsSucceedAndTouchNothing) {
  for (const Layout layout : kLayouts) {
    EXPECT_TRUE(pool<float>(Descriptor(Op::max, layout, {0, 4, 4, 4}).window(square()), nullptr, nullptr));
  }
  EXPECT_TRUE(pool<std::int8_t>(shaped({3, 0, 4, 5}).global(), nullptr, nullptr));
  const auto plan = make_plan<float>(Descriptor(Op::max, Layout::channels_last, {3, 4, 5, 0}).window(square()));
  ASSERT_TRUE(plan);
  EXPECT_EQ(plan->output_shape(), Dims({3, 3, 4, 0}));
  EXPECT_EQ(plan->work_items(), 0);
  EXPECT_TRUE(plan->run_with_indices(nullptr, nullptr, nullptr));
}

TEST(Acceptance, NoKernelIsAskedAboutZeroChannels) {
  const auto average = [](const Dims& shape) { return Descriptor(Op::average, Layout::channels_last, shape).global(); };
  Descriptor wide_max(Op::max, Layout::channels_last, {1, 8, 8, 0});
  wide_max.window(Window({5, 5})).input_strides({0, 0, 0, 1}).output_strides({0, 0, 0, 1});
  for (const Isa isa : available_isas()) {
    EXPECT_EQ(make_plan<std::uint8_t>(average({1, 257, 0}), isa)->output_shape(), Dims({1, 1, 0}));
    EXPECT_EQ(make_plan<std::int8_t>(average({1, 17, 17, 0}), isa)->output_shape(), Dims({1, 1, 1, 0}));
    EXPECT_EQ(make_plan<float>(wide_max, isa)->output_shape(), Dims({1, 4, 4, 0}));
  }
  EXPECT_EQ(make_plan<float>(average({1, 257, 0}))->run_with_indices(nullptr, nullptr, nullptr).code(), kInvalid);
}

}  // namespace
}  // namespace nnpool::testing
