// Plans are made and run on a painted stack, whose deepest changed byte gives the stack that they needed.
#include <gtest/gtest.h>
#include <pthread.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iostream>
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
    const void* top;
  } task{work, nullptr};
  const auto start = [](void* argument) -> void* {
    auto& given = *static_cast<Task*>(argument);
    given.top = __builtin_frame_address(0);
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
  return static_cast<const unsigned char*>(task.top) - deepest;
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

}  // namespace
}  // namespace nnpool::testing
