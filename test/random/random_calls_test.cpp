// Seeded random calls, on every instruction set, against the reference.
//   NNPOOL_CALLS       calls for each element type (default 3000)
//   NNPOOL_WIDE_CALLS  the same for windows that outgrow a tile, which take far longer (default 60)
//   NNPOOL_SEED        the seed of the first call; each later call takes the next (default 1)
// A failure names its seed: NNPOOL_SEED=that NNPOOL_CALLS=1, with --gtest_filter='*/f32' or the like, repeats it alone.
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "nnpool/testing/describe.hpp"
#include "nnpool/testing/reference_geometry.hpp"
#include "support/compare.hpp"
#include "support/each_type.hpp"
#include "support/random_call.hpp"
#include "support/wide_call.hpp"

namespace nnpool::testing {
namespace {

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* const text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoull(text);
}

std::string check_call(std::uint64_t seed, const TestedType& type, Coverage& coverage) {
  const Call call = draw_call(seed, type);
  if (has_valid_geometry(call.layer)) {
    // A size of 0 drawn by chance would seldom meet the shape that a particular kernel looks for.
    const std::string fault = check_empty_forms(call.layer, type);
    return fault.empty() ? compare(call.layer, type, call.conditions, &coverage) : fault;
  }
  if (type.validate(call.layer.descriptor()).code() == StatusCode::invalid_argument) return "";
  return "not refused as invalid: " + describe(call.layer) + "\n  seed " + std::to_string(seed);
}

NNPOOL_TYPED_SUITE(RandomCalls, any);

TEST_P(RandomCalls, MatchTheReference) {
  constexpr int kMostFailures = 5;
  const std::uint64_t first = setting("NNPOOL_SEED", 1);
  const std::uint64_t calls = setting("NNPOOL_CALLS", 3000);
  Coverage coverage(type());
  int failures = 0;
  for (std::uint64_t call = 0; call < calls && failures < kMostFailures; ++call) {
    const std::string fault = check_call(first + call, type(), coverage);
    if (fault.empty()) continue;
    ADD_FAILURE() << fault;
    ++failures;
  }
  std::cout << coverage.table() << coverage.calls() << " calls matched, over " << available_isas().size()
            << " instruction sets; " << coverage.unreached().size() << " kernels were not reached\n";
}

TEST_P(RandomCalls, MatchItUnderWideWindows) {
  const std::uint64_t first = setting("NNPOOL_SEED", 1);
  const std::uint64_t calls = setting("NNPOOL_WIDE_CALLS", 60);
  for (std::uint64_t seed = first; seed < first + calls; ++seed) {
    const Call call = draw_wide_call(seed, type());
    ASSERT_EQ(compare(call.layer, type(), call.conditions), "");
  }
}

}  // namespace
}  // namespace nnpool::testing
