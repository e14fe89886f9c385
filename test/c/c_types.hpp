// The tested types again, with plans that are made and run through the C interface.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/tested_types.hpp"

namespace nnpool::testing {

const std::vector<TestedType>& c_types();

// Writes the bytes over parts of a sound nnpool_descriptor, which must then be refused with a message or give a sound
// plan. This reaches what no Descriptor can hold: any size, type, mode or count. Returns the fault, or nothing.
std::string try_damaged_descriptor(const std::uint8_t* bytes, std::size_t size);

}  // namespace nnpool::testing
