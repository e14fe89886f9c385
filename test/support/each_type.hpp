// A fixture whose tests run once for each element type, and are named after it: Type/Suite.Test/f32.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/tested_types.hpp"

namespace nnpool::testing {

class EachType : public ::testing::TestWithParam<std::string> {
 protected:
  static const TestedType& type() { return tested_type(GetParam()); }
};

enum class Kind { any, floats, integers, bytes };

inline std::vector<std::string> type_names(Kind kind) {
  std::vector<std::string> names;
  for (const TestedType& type : tested_types()) {
    const bool is_of_kind = kind == Kind::bytes ? type.bytes == 1 : (kind == Kind::floats) == type.is_float();
    if (kind == Kind::any || is_of_kind) names.emplace_back(type.name);
  }
  return names;
}

inline std::string name_of_parameter(const ::testing::TestParamInfo<std::string>& parameter) { return parameter.param; }

}  // namespace nnpool::testing

// A build with fewer types may have none of the kind.
#define NNPOOL_TYPED_SUITE(suite, kind)                            \
  using suite = EachType; /* NOLINT(bugprone-macro-parentheses) */ \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(suite);            \
  INSTANTIATE_TEST_SUITE_P(Type, suite, ::testing::ValuesIn(type_names(Kind::kind)), name_of_parameter)
