// What the C interface adds to the C++ one: sized structs, run-time types, null pointers and stored plans.
#include <gtest/gtest.h>
#include <nnpool/nnpool.h>

#include <array>
#include <cmath>
#include <cstring>
#include <string>

namespace {

constexpr std::array<float, 4> kInput{1, 5, 2, 0};
using Floats = std::array<float, 2>;

nnpool_descriptor halving() {
  nnpool_descriptor layer{};
  layer.size = sizeof layer;
  layer.input_type = NNPOOL_TYPE_F32;
  layer.input_shape = {3, {1, 1, 4}};
  layer.kernel = layer.stride = {1, {2}};
  return layer;
}

// The field that a refusal with this code names.
std::string blamed(const nnpool_status& status, nnpool_code code = NNPOOL_INVALID_ARGUMENT) {
  const std::string message = status.message;
  return status.code == code ? message.substr(0, message.find(": ")) : "another status: " + message;
}

TEST(CCalls, PoolAndCopiedPlansRun) {
  const nnpool_descriptor layer = halving();
  Floats output{};
  ASSERT_EQ(nnpool_pool(&layer, kInput.data(), output.data()).code, NNPOOL_OK);
  EXPECT_EQ(output, (Floats{5, 2}));

  nnpool_plan plan;
  ASSERT_EQ(nnpool_make_plan(&layer, NNPOOL_ISA_BEST, &plan).code, NNPOOL_OK);
  const nnpool_plan copy = plan;
  plan = {};
  output = {};
  EXPECT_EQ(nnpool_plan_isa(&copy), nnpool_best_isa());
  EXPECT_EQ(nnpool_plan_useful_parts(&copy), 1);
  for (const int index : {0, 1, 2}) {
    const nnpool_range part = nnpool_plan_part(&copy, index, 3);
    ASSERT_EQ(nnpool_run(&copy, kInput.data(), output.data(), &part).code, NNPOOL_OK);
  }
  EXPECT_EQ(output, (Floats{5, 2}));
}

TEST(CCalls, TheOutputQuantizationDefaultsToTheInputs) {
  nnpool_descriptor layer = halving();
  const nnpool_quantization halves{0.5F, 10};
  layer.op = NNPOOL_OP_AVERAGE;
  layer.input_type = NNPOOL_TYPE_U8;
  layer.input_quantization = &halves;
  const std::array<std::uint8_t, 4> input{20, 40, 10, 14};
  std::array<std::uint8_t, 2> output{};
  ASSERT_EQ(nnpool_pool(&layer, input.data(), output.data()).code, NNPOOL_OK);
  EXPECT_EQ(output, (std::array<std::uint8_t, 2>{30, 12}));
}

TEST(CCalls, NullPointersAreRefused) {
  const nnpool_descriptor layer = halving();
  nnpool_plan plan;
  nnpool_dims shape;
  Floats output{};
  EXPECT_EQ(blamed(nnpool_validate(nullptr)), "descriptor");
  EXPECT_EQ(blamed(nnpool_output_shape(nullptr, &shape)), "descriptor");
  EXPECT_EQ(blamed(nnpool_output_shape(&layer, nullptr)), "shape");
  EXPECT_EQ(blamed(nnpool_make_plan(&layer, NNPOOL_ISA_BEST, nullptr)), "plan");
  EXPECT_EQ(blamed(nnpool_pool(&layer, nullptr, output.data())), "input");
  EXPECT_EQ(blamed(nnpool_pool(&layer, kInput.data(), nullptr)), "output");
  EXPECT_EQ(blamed(nnpool_run(nullptr, kInput.data(), output.data(), nullptr)), "plan");
  EXPECT_EQ(blamed(nnpool_max_unpool(nullptr, kInput.data(), nullptr, output.data())), "descriptor");
  EXPECT_EQ(blamed(nnpool_fixed_exp(NNPOOL_TYPE_S8, nullptr, output.data(), 1, 0, NNPOOL_ISA_BEST)), "input");
  EXPECT_EQ(blamed(nnpool_fixed_quantization(NNPOOL_TYPE_S8, 0, nullptr)), "quantization");
  ASSERT_EQ(nnpool_make_plan(&layer, NNPOOL_ISA_BEST, &plan).code, NNPOOL_OK);
  EXPECT_EQ(blamed(nnpool_run_with_indices(&plan, kInput.data(), output.data(), nullptr, nullptr)), "indices");
  EXPECT_EQ(blamed(nnpool_run_with_indices32(&plan, kInput.data(), output.data(), nullptr, nullptr)), "indices");
  EXPECT_EQ(output, Floats{});
}

TEST(CCalls, MisalignedTensorsAreRefused) {
  const nnpool_descriptor layer = halving();
  alignas(float) std::array<char, 20> bytes{};
  Floats output{};
  EXPECT_EQ(blamed(nnpool_pool(&layer, &bytes[1], output.data())), "input");
  EXPECT_EQ(blamed(nnpool_pool(&layer, kInput.data(), &bytes[2])), "output");
  nnpool_plan plan;
  ASSERT_EQ(nnpool_make_plan(&layer, NNPOOL_ISA_BEST, &plan).code, NNPOOL_OK);
  auto* const indices = reinterpret_cast<std::int32_t*>(&bytes[2]);
  EXPECT_EQ(blamed(nnpool_run_with_indices32(&plan, kInput.data(), output.data(), indices, nullptr)), "indices");
  EXPECT_EQ(blamed(nnpool_fixed_exp(NNPOOL_TYPE_S16, &bytes[1], output.data(), 1, 0, NNPOOL_ISA_BEST)),
            "input or output");
}

TEST(CCalls, APlanThatWasNeverMadeIsEmpty) {
  const nnpool_plan zeroed{};
  Floats output{};
  for (const nnpool_plan* plan : {&zeroed, static_cast<const nnpool_plan*>(nullptr)}) {
    EXPECT_EQ(blamed(nnpool_run(plan, kInput.data(), output.data(), nullptr)), "plan");
    EXPECT_EQ(nnpool_plan_output_shape(plan).count, 0U);
    EXPECT_EQ(nnpool_plan_work_items(plan), 0);
    EXPECT_EQ(nnpool_plan_part(plan, 0, 1).end, 0);
    EXPECT_STREQ(nnpool_plan_kernel_name(plan), "none");
  }
}

TEST(CCalls, UnknownEnumeratorsAreRefusedByName) {
  using Layer = nnpool_descriptor;
  const std::pair<std::int32_t Layer::*, const char*> members[] = {{&Layer::op, "op"},
                                                                   {&Layer::layout, "layout"},
                                                                   {&Layer::input_type, "input_type"},
                                                                   {&Layer::output_type, "output_type"},
                                                                   {&Layer::mode, "mode"},
                                                                   {&Layer::auto_pad, "auto_pad"},
                                                                   {&Layer::convention, "convention"},
                                                                   {&Layer::index_base, "index_base"}};
  for (const std::int32_t number : {-2, 7, INT32_MAX, INT32_MIN}) {
    for (const auto& [member, name] : members) {
      Layer layer = halving();
      layer.*member = number;
      EXPECT_EQ(blamed(nnpool_validate(&layer)), name);
    }
    const Layer layer = halving();
    nnpool_plan plan;
    EXPECT_EQ(blamed(nnpool_make_plan(&layer, number, &plan), NNPOOL_UNSUPPORTED), "isa");
    EXPECT_EQ(nnpool_isa_available(number), 0);
    EXPECT_STREQ(nnpool_isa_name(number), "unknown");
    EXPECT_EQ(blamed(nnpool_fixed_log(number, nullptr, nullptr, 0, 0, NNPOOL_ISA_BEST)), "type");
  }
}

TEST(CCalls, AWindowsListsAreRefusedInOtherModes) {
  nnpool_descriptor layer = halving();
  layer.mode = NNPOOL_MODE_GLOBAL;
  EXPECT_EQ(blamed(nnpool_validate(&layer)), "kernel");
  layer.kernel = {};
  EXPECT_EQ(blamed(nnpool_validate(&layer)), "stride");
  layer.stride = {};
  EXPECT_EQ(nnpool_validate(&layer).code, NNPOOL_OK);
  layer.input_shape.count = UINT64_MAX;
  EXPECT_EQ(blamed(nnpool_validate(&layer)), "input_shape");
}

TEST(CCalls, ANewerStructWorksUntilItUsesANewerMember) {
  struct {
    nnpool_descriptor known;
    std::int64_t newer;
  } layer{halving(), 0};
  layer.known.size = sizeof layer;
  EXPECT_EQ(nnpool_validate(&layer.known).code, NNPOOL_OK);
  layer.newer = 1;
  EXPECT_EQ(blamed(nnpool_validate(&layer.known), NNPOOL_UNSUPPORTED), "descriptor");
  for (const std::size_t size : {std::size_t{0}, sizeof(void*), sizeof layer.known - 8, SIZE_MAX}) {
    layer.known.size = size;
    EXPECT_EQ(blamed(nnpool_validate(&layer.known)), "size");
  }
}

TEST(CCalls, UnpoolStoresValuesOverTheFill) {
  nnpool_unpool_descriptor layer{sizeof layer,
                                 NNPOOL_LAYOUT_CHANNELS_FIRST,
                                 NNPOOL_TYPE_S8,
                                 {3, {1, 1, 2}},
                                 {3, {1, 1, 4}},
                                 -7,
                                 NNPOOL_INDEX_BASE_PLANE,
                                 0};
  using Bytes = std::array<std::int8_t, 4>;
  const std::array<std::int8_t, 2> values{5, 2};
  const std::array<std::int64_t, 2> wide{1, 2};
  const std::array<std::int32_t, 2> narrow{0, 3};
  Bytes output{};
  ASSERT_EQ(nnpool_max_unpool(&layer, values.data(), wide.data(), output.data()).code, NNPOOL_OK);
  EXPECT_EQ(output, (Bytes{-7, 5, 2, -7}));
  ASSERT_EQ(nnpool_max_unpool32(&layer, values.data(), narrow.data(), output.data()).code, NNPOOL_OK);
  EXPECT_EQ(output, (Bytes{5, -7, -7, 2}));
  for (const double fill : {0.5, 128.0, std::nan("")}) {
    layer.fill = fill;
    EXPECT_EQ(blamed(nnpool_max_unpool(&layer, values.data(), wide.data(), output.data())), "fill");
  }
}

TEST(CCalls, FixedPointReachesEachFunction) {
  constexpr nnpool_type kType = NNPOOL_TYPE_S16;
  constexpr nnpool_isa kIsa = NNPOOL_ISA_BEST;
  const float real = 4;
  std::int16_t four = 0;
  std::int16_t result = 0;
  ASSERT_EQ(nnpool_fixed_from_float(kType, &real, &four, 1, 8, kIsa).code, NNPOOL_OK);
  ASSERT_EQ(four, 1024);
  const auto value = [&](const nnpool_status& status) { return status.code == NNPOOL_OK ? result : -1; };
  EXPECT_EQ(value(nnpool_fixed_exp(kType, &four, &result, 1, 8, kIsa)), 13977);
  EXPECT_EQ(value(nnpool_fixed_log(kType, &four, &result, 1, 8, kIsa)), 355);
  EXPECT_EQ(value(nnpool_fixed_reciprocal(kType, &four, &result, 1, 8, kIsa)), 64);
  EXPECT_EQ(value(nnpool_fixed_inv_sqrt(kType, &four, &result, 1, 8, kIsa)), 128);
  EXPECT_EQ(value(nnpool_fixed_add(kType, &four, &result, &result, 1, kIsa)), 1152);
  EXPECT_EQ(value(nnpool_fixed_multiply(kType, &four, &result, &result, 1, 8, kIsa)), 4608);
  const std::int8_t byte = -24;
  float widened = 0;
  ASSERT_EQ(nnpool_fixed_to_float(NNPOOL_TYPE_S8, &byte, &widened, 1, 4, kIsa).code, NNPOOL_OK);
  EXPECT_EQ(widened, -1.5F);
  nnpool_quantization format{};
  ASSERT_EQ(nnpool_fixed_quantization(kType, 8, &format).code, NNPOOL_OK);
  EXPECT_EQ(format.scale, 1.0F / 256);
  EXPECT_EQ(blamed(nnpool_fixed_quantization(NNPOOL_TYPE_S8, 8, &format)), "fractional_bits");
}

TEST(CCalls, ConvertHalvesAndReportTheVersion) {
  EXPECT_EQ(nnpool_f16_from_float(1.5F), 0x3E00);
  EXPECT_EQ(nnpool_f16_to_float(0xC000), -2.0F);
  EXPECT_EQ(nnpool_bf16_from_float(1.5F), 0x3FC0);
  EXPECT_EQ(nnpool_bf16_to_float(0xC040), -3.0F);
  EXPECT_EQ(nnpool_version(), std::to_string(NNPOOL_VERSION_MAJOR) + "." + std::to_string(NNPOOL_VERSION_MINOR) + "." +
                                  std::to_string(NNPOOL_VERSION_PATCH));
}

}  // namespace
