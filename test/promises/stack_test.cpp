// Plans are made and run on a painted stack, whose deepest changed byte gives the stack that they needed.
#include <gtest/gtest.h>
#include <pthread.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iostream>
#include <nnpool/microkernels.hpp>
#include <nnpool/testing/describe.hpp>
#include <nnpool/testing/guarded_buffer.hpp>
#include <nnpool/testing/reference_geometry.hpp>
#include <vector>

#include "support/compare.hpp"
#include "support/each_type.hpp"
#include "support/layer_families.hpp"
#include "support/random_call.hpp"

namespace nnpool::testing {
namespace {

constexpr std::ptrdiff_t kPromisedBytes = 32 * 1024;

std::ptrdiff_t stack_used_by(const std::function<void()>& work) {
  constexpr unsigned char kPaint = 0xC7;
  const GuardedBuffer<unsigned char> stack(512 * 1024, Guard::before);
  std::fill(stack.begin(), stack.end(), kPaint);
  struct Task {
    const std::function<void()>& work;
    std::uintptr_t top;
  } task{work, 0};
  const auto start = [](void* argument) -> void* {
    auto& given = *static_cast<Task*>(argument);
    volatile char marker = 0;
    given.top = reinterpret_cast<std::uintptr_t>(&marker);
    given.work();
    return nullptr;
  };

  // The first call of a shared library's function runs the dynamic linker, on the stack.
  work();
  pthread_attr_t attributes;
  pthread_t thread{};
  pthread_attr_init(&attributes);
  EXPECT_EQ(pthread_attr_setstack(&attributes, stack.data(), stack.size()), 0);
  EXPECT_EQ(pthread_create(&thread, &attributes, start, &task), 0);
  EXPECT_EQ(pthread_join(thread, nullptr), 0);
  pthread_attr_destroy(&attributes);
  const unsigned char* const deepest =
      std::find_if(stack.begin(), stack.end(), [](unsigned char byte) { return byte != kPaint; });
  return static_cast<std::ptrdiff_t>(task.top - reinterpret_cast<std::uintptr_t>(deepest));
}

TEST(StackMeasure, SeesAFrameThatIsTooLarge) {
  const auto large_frame = [] {
    volatile unsigned char frame[kPromisedBytes + 1];
    // With constant indices alone, clang keeps only the bytes that they name.
    for (volatile unsigned char& byte : frame) byte = 0;
  };
  EXPECT_GT(stack_used_by(large_frame), kPromisedBytes);
  EXPECT_LT(stack_used_by([] {}), 1024);
}

NNPOOL_TYPED_SUITE(Stack, any);

TEST_P(Stack, StaysWithinThePromise) {
  constexpr std::int64_t kBudget = 100000;
  Random random(1);
  std::vector<Descriptor> layers;
  for (const Op op : kOps) {
    for (const Layer& layer : layer_families(op, 65)) layers.push_back(layer.descriptor());
    // Long windows and wide pixels take the largest tiles.
    layers.push_back(Layer{op, Layout::channels_last, Mode::global, 1, 193, {{300}}}.descriptor());
    layers.push_back(Layer{op, Layout::channels_last, Mode::global, 1, 4097, {{37}}}.descriptor());
    // The general kernel takes these two row by row.
    layers.push_back(
        Layer{op, Layout::channels_last, Mode::window, 1, 3, {{6, 30, 1, 27, 6}, {1900, 1850}}}.descriptor());
    layers.push_back(
        Layer{op, Layout::channels_last, Mode::window, 1, 16, {{6, 30, 1, 27, 6}, {380, 371}}}.descriptor());
  }
  while (layers.size() < 600) {
    Layer layer = draw_geometry(random, kBudget);
    draw_options(random, type(), layer);
    if (has_valid_geometry(layer)) layers.push_back(layer.descriptor());
  }
  // Random bits hold NaNs, which take paths of their own.
  std::vector<std::uint32_t> input(2 * kBudget);
  for (std::uint32_t& word : input) word = random.bits();
  std::vector<std::uint32_t> output(kBudget);
  std::vector<std::int64_t> indices(kBudget);

  for (const Isa isa : available_isas()) {
    const std::ptrdiff_t used = stack_used_by([&] {
      for (const Descriptor& layer : layers) {
        const Subject plan = type().plan(layer, isa);
        const Range most{1, plan.work_items};
        plan.run(input.data(), output.data(), nullptr, nullptr);
        plan.run(input.data(), output.data(), nullptr, &most);
        plan.run(input.data(), output.data(), indices.data(), &most);
      }
    });
    std::cout << isa_name(isa) << ": " << used << " bytes of stack\n";
    EXPECT_LE(used, kPromisedBytes) << isa_name(isa);
  }
}

// Random bits hold NaNs, which take paths of their own.
std::vector<std::uint32_t> random_words(std::int64_t count) {
  Random random(1);
  std::vector<std::uint32_t> words(static_cast<std::size_t>(count));
  for (std::uint32_t& word : words) word = random.bits();
  return words;
}

TEST_P(Stack, EveryKernelStaysWithinThePromise) {
  for (ListEntry& entry : all_entries(type())) {
    entry.witness.clamp_max = 50;
    const Descriptor layer = entry.witness.descriptor();
    const std::vector<std::uint32_t> input = random_words(entry.witness.input_shape().elements());
    std::vector<std::uint32_t> output(static_cast<std::size_t>(reference_shape(entry.witness).elements()));
    std::vector<std::int64_t> indices(entry.has_indices ? output.size() : 0);
    std::int64_t* const wanted = entry.has_indices ? indices.data() : nullptr;
    const std::ptrdiff_t used = stack_used_by([&] {
      const Subject plan = (entry.witness.float_output ? type().plan_to_float : type().plan)(layer, entry.isa);
      const Range most{1, plan.work_items};
      plan.run(input.data(), output.data(), wanted, nullptr);
      plan.run(input.data(), output.data(), wanted, &most);
    });
    EXPECT_LE(used, kPromisedBytes) << entry.name << " on " << isa_name(entry.isa);
  }
}

// These run a kernel from a deeper frame, or have a tile of their own.
TEST_P(Stack, MasksAndTheStepsRoundAKernelStayWithinThePromise) {
  const std::vector<std::uint32_t> input = random_words(1 << 17);
  std::vector<std::uint32_t> output(input.size());
  std::vector<std::int32_t> indices(input.size());
  const std::vector<std::uint8_t> mask(400, 1);
  for (const Isa isa : available_isas()) {
    for (const Layout layout : kLayouts) {
      for (const std::int64_t channels : {3, 40}) {
        Layer layer{Op::min, layout, Mode::window, 1, channels, {{20, 7, 1, 8, 8}, {20, 7, 1, 8, 8}}};
        layer.empty_value = 0;
        layer.index_base = IndexBase::tensor_column_major;
        const Descriptor windows = layer.descriptor();
        const Descriptor whole = Descriptor(windows).global();
        const std::ptrdiff_t used = stack_used_by([&] {
          const Subject plan = type().plan_to_float(windows, isa);
          const Range most{1, plan.work_items};
          plan.run(input.data(), output.data(), nullptr, &most);
          plan.run_narrow(input.data(), output.data(), indices.data(), &most);
          type().plan(whole, isa).run_masked(input.data(), mask.data(), output.data(), nullptr);
        });
        EXPECT_LE(used, kPromisedBytes) << describe(layer) << " on " << isa_name(isa);
      }
    }
  }
}

template <class T>
class MicrokernelStack : public ::testing::Test {
 protected:
  template <Op op, Layout layout>
  void call(GlobalKernel<T, op, layout> kernel, std::size_t cells, std::size_t channels) {
    const auto params =
        GlobalParams<T, op, layout>::make(static_cast<std::int64_t>(cells), KernelOptions().clamp(0, 50));
    ASSERT_TRUE(params);
    const std::size_t stride = layout == Layout::channels_last ? channels : cells;
    EXPECT_LE(stack_used_by([&] { kernel(input(), stride, output_.data(), channels, *params); }), kPromisedBytes)
        << cells << " cells of " << channels << " channels";
  }

  template <Op op>
  void call(RowKernel<T, op> kernel, std::int64_t side, std::size_t channels) {
    const auto params = RowParams<T, op>::make(side, kWidth, Window({side}).stride({2}), KernelOptions().clamp(0, 50));
    ASSERT_TRUE(params);
    const auto row = [&] { kernel(input(), kWidth * channels, channels, output_.data(), channels, channels, *params); };
    EXPECT_LE(stack_used_by(row), kPromisedBytes) << "a window of " << side << " on " << channels << " channels";
  }

  static constexpr std::size_t kWidth = 20;

 private:
  const T* input() const { return static_cast<const T*>(static_cast<const void*>(input_.data())); }

  std::vector<std::uint32_t> input_ = random_words(1 << 17);
  std::vector<T> output_ = std::vector<T>(1 << 16);
};

using ElementTypes = ::testing::Types<float, float16, bfloat16, std::int8_t, std::uint8_t, std::int16_t>;
TYPED_TEST_SUITE(MicrokernelStack, ElementTypes, );

// A call has a Problem on its stack, beside whatever its kernel needs.
TYPED_TEST(MicrokernelStack, StaysWithinThePromise) {
  for (const Isa isa : available_isas()) {
    SCOPED_TRACE(isa_name(isa));
    for (const std::size_t channels : {1U, 3U, 48U, 257U}) {
      for (const std::size_t cells : {4U, 49U, 400U}) {
        this->call(global_average_cw<TypeParam>(isa), cells, channels);
        this->call(global_average_wc<TypeParam>(isa), cells, channels);
        this->call(global_max_cw<TypeParam>(isa), cells, channels);
        this->call(global_max_wc<TypeParam>(isa), cells, channels);
      }
      for (const std::int64_t side : {2, 3, 7, 17}) {
        this->call(row_average<TypeParam>(isa), side, channels);
        this->call(row_max<TypeParam>(isa), side, channels);
      }
    }
  }
}

}  // namespace
}  // namespace nnpool::testing
