// What the recipes share: a check of their results.
#pragma once

#include <cmath>
#include <cstdio>
#include <nnpool/status.hpp>
#include <vector>

// Returns an exit status, and prints why if it is not 0.
inline int check(const nnpool::Status& status, const std::vector<float>& got, const std::vector<float>& expected) {
  bool same = status.ok() && got.size() == expected.size();
  for (std::size_t i = 0; same && i < got.size(); ++i) same = std::fabs(got[i] - expected[i]) <= 1e-5F;
  if (!same) std::puts(status ? "wrong values" : status.message());
  return same ? 0 : 1;
}
