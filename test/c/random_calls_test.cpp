// The random and the hostile calls of the C++ interface, made through the C one.
#include <gtest/gtest.h>

#include <array>
#include <nnpool/testing/reference_geometry.hpp>
#include <nnpool/testing/test_data.hpp>

#include "c/c_types.hpp"
#include "support/compare.hpp"
#include "support/hostile_call.hpp"
#include "support/random_call.hpp"

namespace nnpool::testing {
namespace {

TEST(CRandomCalls, MatchTheReference) {
  for (const TestedType& type : c_types()) {
    for (std::uint64_t seed = 1; seed <= 150; ++seed) {
      const Call call = draw_call(seed, type);
      if (!has_valid_geometry(call.layer)) continue;
      ASSERT_EQ(check_empty_forms(call.layer, type), "");
      ASSERT_EQ(compare(call.layer, type, call.conditions), "");
    }
  }
}

TEST(CHostileCalls, AreRefusedOrRunRight) {
  constexpr int kCalls = 4000;
  Random random(2);
  int ran = 0;
  for (int call = 0; call < kCalls; ++call) {
    std::array<std::uint8_t, 128> bytes{};
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random.bits());
    const HostileOutcome outcome = try_hostile_call(bytes.data(), bytes.size(), c_types());
    ASSERT_EQ(outcome.fault, "") << "call " << call;
    ASSERT_EQ(try_damaged_descriptor(bytes.data(), bytes.size()), "") << "call " << call;
    ran += outcome.kind == HostileOutcome::ran ? 1 : 0;
  }
  EXPECT_GT(ran, kCalls / 100);
}

}  // namespace
}  // namespace nnpool::testing
