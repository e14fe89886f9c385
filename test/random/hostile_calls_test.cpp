// The fuzz target's check on seeded bytes, so that it runs with every compiler and on 32-bit targets too.
#include <gtest/gtest.h>

#include <array>
#include <nnpool/testing/test_data.hpp>

#include "support/hostile_call.hpp"

namespace nnpool::testing {
namespace {

TEST(HostileCalls, AreRefusedOrRunRight) {
  constexpr int kCalls = 12000;
  Random random(1);
  std::array<int, 3> outcomes{};
  for (int call = 0; call < kCalls; ++call) {
    std::array<std::uint8_t, 128> bytes{};
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random.bits());
    const HostileOutcome outcome = try_hostile_call(bytes.data(), bytes.size());
    ASSERT_EQ(outcome.fault, "") << "call " << call;
    ++outcomes.at(outcome.kind);
  }
  for (const int count : outcomes) EXPECT_GT(count, kCalls / 100);
}

}  // namespace
}  // namespace nnpool::testing
