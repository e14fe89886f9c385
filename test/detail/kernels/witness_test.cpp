// Every entry of every kernel list, on every instruction set, on its own witness.
#include <gtest/gtest.h>

#include <cstdint>
#include <nnpool/testing/describe.hpp>
#include <nnpool/testing/trial.hpp>
#include <set>
#include <string>

#include "support/compare.hpp"
#include "support/each_type.hpp"

namespace nnpool::testing {
namespace {

NNPOOL_TYPED_SUITE(Witnesses, any);

TEST_P(Witnesses, SelectTheirEntries) {
  for (const ListEntry& entry : all_entries(type())) {
    const Subject plan = type().plan_layer(entry.witness, entry.isa);
    EXPECT_EQ(plan.kernel_of(entry.has_indices), entry.name)
        << describe(entry.witness) << " on " << isa_name(entry.isa);
  }
}

// The name is all that tells a test, a benchmark or a user which entry ran.
TEST_P(Witnesses, BelongToEntriesWithNamesOfTheirOwn) {
  for (const Isa isa : available_isas()) {
    std::set<std::string> names;
    for (const ListEntry& entry : type().entries(isa)) {
      EXPECT_TRUE(names.insert(entry.name).second) << entry.name << " on " << isa_name(isa);
    }
    EXPECT_FALSE(names.empty());
  }
}

// The benchmark times each entry against its successor, so that must be right too.
TEST_P(Witnesses, MatchTheReferenceWholeAndInPieces) {
  for (const ListEntry& entry : all_entries(type())) {
    for (const Guard guard : {Guard::before, Guard::after}) {
      Conditions conditions;
      conditions.indices = entry.has_indices;
      conditions.pieces = 8;
      conditions.input.guard = conditions.output.guard = guard;
      conditions.data = guard == Guard::before ? Data::mixed : Data::special;
      Trial trial(entry.witness, type(), conditions);
      EXPECT_EQ(trial.check(type().plan_layer(entry.witness, entry.isa)), "");
      if (const auto successor = successor_subject(entry)) {
        EXPECT_EQ(trial.check(*successor), "");
      }
    }
  }
}

// Each entry clamps as it stores, whatever boxes its granules allow.
TEST_P(Witnesses, AreClampedInPieces) {
  Conditions conditions;
  conditions.pieces = 8;
  conditions.qmin = 100;
  conditions.qmax = 200;
  for (const ListEntry& entry : type().entries(best_isa())) {
    conditions.indices = entry.has_indices;
    Trial trial(entry.witness, type(), conditions);
    EXPECT_EQ(trial.check(type().plan_layer(trial.layer(), entry.isa)), "");
  }
}

TEST_P(Witnesses, MayHaveNoBatchOrNoChannels) {
  for (const ListEntry& entry : all_entries(type())) EXPECT_EQ(check_empty_forms(entry.witness, type()), "");
}

}  // namespace
}  // namespace nnpool::testing
