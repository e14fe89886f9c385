// The layers of real networks: they are right at their full size, and with a batch of one still divide among threads.
#include <gtest/gtest.h>

#include <algorithm>
#include <cases/case_reader.hpp>
#include <cstdint>
#include <fstream>
#include <nnpool/testing/guarded_buffer.hpp>
#include <vector>

#include "support/compare.hpp"
#include "support/each_type.hpp"

namespace nnpool::testing {
namespace {

constexpr std::int64_t kThreads = 8;

// In both layouts, those that read over 256 KB.
std::vector<tools::Layer> big_layers(const TestedType& type) {
  std::ifstream file(NNPOOL_LAYERS_FILE);
  tools::CaseReader reader(file, NNPOOL_LAYERS_FILE, tools::Data::optional);
  std::vector<tools::Layer> layers;
  while (const auto line = reader.next()) {
    if (static_cast<std::size_t>(tools::to_dims(line->layer.shape).elements()) * type.bytes <= 256000) continue;
    for (const Layout layout : kLayouts) layers.push_back(line->layer.as(tools::data_type_named(type.name), layout));
  }
  EXPECT_GE(layers.size(), 20U);
  return layers;
}

std::int64_t output_bytes(const Subject& plan, const TestedType& type) {
  return plan.output_shape.elements() * static_cast<std::int64_t>(type.bytes);
}

NNPOOL_TYPED_SUITE(RealLayers, any);

TEST_P(RealLayers, YieldEightWorkItemsOrOnePerCacheLine) {
  for (const tools::Layer& layer : big_layers(type())) {
    for (const Isa isa : available_isas()) {
      const Subject plan = type().plan(layer.descriptor(), isa);
      ASSERT_TRUE(plan.status) << layer.label() << ": " << plan.status.message();
      EXPECT_GE(plan.work_items, std::min(kThreads, output_bytes(plan, type()) / 64))
          << layer.label() << " on " << isa_name(isa);
    }
  }
}

NNPOOL_TYPED_SUITE(LargeRealLayers, any);

// The outputs of a layer cost about the same, so the cost of a part is counted in the bytes that it writes.
TEST_P(LargeRealLayers, NoPartIsTwiceItsShare) {
  for (const tools::Layer& layer : big_layers(type())) {
    const Subject plan = type().plan(layer.descriptor(), best_isa());
    const GuardedBytes zeros(static_cast<std::size_t>(tools::to_dims(layer.shape).elements()) * type().bytes,
                             Guard::after);
    std::vector<unsigned char> output(static_cast<std::size_t>(output_bytes(plan, type())), 1);
    const std::int64_t parts = std::min(kThreads, plan.work_items);
    std::int64_t written = 0;
    for (std::int64_t part = 0; part < parts; ++part) {
      const Range range{plan.work_items * part / parts, plan.work_items * (part + 1) / parts};
      plan.run(zeros.data(), output.data(), nullptr, &range);
      const std::int64_t total = std::count(output.begin(), output.end(), 0);
      EXPECT_LT((total - written) * parts, 2 * output_bytes(plan, type())) << layer.label() << ", part " << part;
      written = total;
    }
    EXPECT_EQ(written, output_bytes(plan, type())) << layer.label();
  }
}

// Planes that outgrow the cache may take paths of their own. The narrowest and the widest type stand for the others.
TEST(LargeRealLayersAtFullSize, MatchTheReference) {
  Conditions conditions;
  conditions.pieces = 2;
  for (const char* const name : {"f32", "s8"}) {
    for (const tools::Layer& layer : big_layers(tested_type(name))) {
      EXPECT_EQ(compare(layer_of(layer.descriptor()), tested_type(name), conditions), "");
    }
  }
}

}  // namespace
}  // namespace nnpool::testing
