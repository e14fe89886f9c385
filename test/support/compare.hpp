// Compares plans with the reference. The reference is compiled here once, for all the tests that use plans.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "nnpool/testing/conditions.hpp"
#include "nnpool/testing/layer.hpp"
#include "support/tested_types.hpp"

namespace nnpool::testing {

// How many calls each entry of one element type's kernel lists has served on each instruction set.
class Coverage {
 public:
  explicit Coverage(const TestedType& type);

  // A call that `isa` left to a narrower list counts for that list.
  void count(Isa isa, const std::string& kernel);
  std::int64_t calls() const;
  std::vector<std::string> unreached() const;
  // Whether every instruction set that has entries with `family` in their names has run one of them. A build with
  // AVX2 and every type has every family, so there it throws if no kernel has such a name.
  bool has_reached(const std::string& family) const;
  std::string table() const;

 private:
  std::map<std::pair<std::string, Isa>, std::int64_t> calls_;
};

// Runs a valid layer on every available instruction set. Returns the first fault, or nothing.
// A kernel that touches a guard page ends the process, after the same description of the call is printed.
std::string compare(const Layer& layer, const TestedType& type, const Conditions& conditions = {},
                    Coverage* coverage = nullptr);

// Plans a valid layer with no batch and with no channels, on every available instruction set, and runs it on null
// pointers. Returns the first fault, or nothing.
std::string check_empty_forms(const Layer& layer, const TestedType& type);

// The dense outputs for a dense input, which is given in the order of the layer's layout. With several
// `pieces`, the work items are run as that many ranges, from the last to the first.
std::vector<double> pool_values(const Layer& layer, const TestedType& type, Isa isa, const std::vector<double>& input,
                                std::int64_t pieces = 1);

}  // namespace nnpool::testing
