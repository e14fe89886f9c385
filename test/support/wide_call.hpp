// Random calls whose windows fill the general kernel's tile, or outgrow it.
#pragma once

#include <cstdint>

#include "support/random_call.hpp"

namespace nnpool::testing {

// A valid call, which depends on the seed and the type alone. The reference takes time in proportion to a window's
// area, so its conditions ask for a sample of the outputs.
Call draw_wide_call(std::uint64_t seed, const ElementType& type);

}  // namespace nnpool::testing
