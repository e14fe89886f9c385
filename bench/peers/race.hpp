#pragma once

#include <ostream>

#include "cases/layer.hpp"

namespace nnpool::peers {

inline constexpr const char* kColumns = "layer,dtype,layout,channels,role,library,method,microseconds";

// Times nnpool, the peers and the floor on one layer, in turns on the same buffers, and writes a CSV row with the
// least time of each. A peer whose output differs from that of nnpool's scalar back end gets no row.
void race(const tools::Layer& layer, std::ostream& csv);

}  // namespace nnpool::peers
