// Turns any bytes into a descriptor, which must be refused with a message or run right.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/tested_types.hpp"

namespace nnpool::testing {

struct HostileOutcome {
  enum { refused, too_large_to_run, ran } kind;
  std::string fault;  // empty if all was well
};

HostileOutcome try_hostile_call(const std::uint8_t* bytes, std::size_t size,
                                const std::vector<TestedType>& types = tested_types());

}  // namespace nnpool::testing
