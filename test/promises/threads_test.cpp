// Threads that share a plan and its buffers. ThreadSanitizer sees what a comparison cannot: a range that reads a
// neighbour's output, or rewrites it unchanged.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <nnpool/testing/describe.hpp>
#include <nnpool/testing/test_data.hpp>
#include <thread>
#include <vector>

#include "support/each_type.hpp"
#include "support/layer_families.hpp"

namespace nnpool::testing {
namespace {

constexpr std::int64_t kThreads = 3;

struct Outputs {
  std::vector<unsigned char> values;
  std::vector<std::int64_t> indices;

  void run(const Subject& plan, const std::vector<unsigned char>& input, const Range* range) {
    plan.run(input.data(), values.data(), indices.empty() ? nullptr : indices.data(), range);
  }
};

template <class Work>
void on_each_thread(const Work& work) {
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (std::int64_t thread = 0; thread < kThreads; ++thread) threads.emplace_back(work, thread);
  for (std::thread& thread : threads) thread.join();
}

// Items are dealt out in turn, so that every two neighbours are on different threads. Returns their number.
std::int64_t expect_same_bits(const Layer& layer, const TestedType& type, Isa isa, bool indices) {
  Random random(1);
  std::vector<unsigned char> input(static_cast<std::size_t>(layer.input_shape().elements()) * type.bytes);
  for (unsigned char& byte : input) byte = static_cast<unsigned char>(random.bits());
  const Subject plan = type.plan_layer(layer, isa);
  const auto count = static_cast<std::size_t>(plan.output_shape.elements());
  Outputs alone{std::vector<unsigned char>(count * layer.output_type(type).bytes),
                std::vector<std::int64_t>(indices ? count : 0)};
  Outputs shared = alone;
  alone.run(plan, input, nullptr);
  on_each_thread([&](std::int64_t thread) {
    for (std::int64_t item = thread; item < plan.work_items; item += kThreads) {
      const Range range{item, item + 1};
      shared.run(plan, input, &range);
    }
  });
  EXPECT_TRUE(shared.values == alone.values && shared.indices == alone.indices)
      << describe(layer) << ", kernel " << plan.kernel_of(indices) << " on " << isa_name(isa);
  return plan.work_items;
}

NNPOOL_TYPED_SUITE(Threads, any);

// First, so that the threads race to detect the CPU if nothing has yet.
TEST_P(Threads, MayPlanAtOnce) {
  const Descriptor descriptor = Descriptor(Op::max, Layout::channels_last, {1, 8, 8}).global();
  const TestedType& element = type();
  on_each_thread([&](std::int64_t /*thread*/) { EXPECT_TRUE(element.plan(descriptor, best_isa()).status); });
}

TEST_P(Threads, GiveTheBitsOfOneCall) {
  std::int64_t most_items = 0;
  for (const Isa isa : available_isas()) {
    for (const Op op : {Op::max, Op::average}) {
      for (Layer& layer : layer_families(op, op == Op::max ? 131 : 21)) {
        most_items = std::max(most_items, expect_same_bits(layer, type(), isa, false));
        layer.clamp_max = 50;
        expect_same_bits(layer, type(), isa, op == Op::max);
      }
    }
  }
  EXPECT_GT(most_items, kThreads);
}

// Each entry runs on its witness, alone and then with a clamp after it.
TEST_P(Threads, MayShareEveryKernel) {
  for (ListEntry& entry : all_entries(type())) {
    expect_same_bits(entry.witness, type(), entry.isa, entry.has_indices);
    entry.witness.clamp_max = 50;
    expect_same_bits(entry.witness, type(), entry.isa, entry.has_indices);
  }
}

}  // namespace
}  // namespace nnpool::testing
