#pragma once

#include <optional>
#include <string>

#include "cases/case.hpp"

namespace nnpool::tools {

// Runs a case on one instruction set. Returns what went wrong, or nothing if it passed.
std::optional<std::string> check_case(const Case& test, Isa isa);

}  // namespace nnpool::tools
