// Loops that compute nothing, and so show what the CPU can do at best. They use its widest vectors, whether or not
// nnpool has kernels for those.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace nnpool::bench {

using Loop = std::function<void()>;

// The floor rounds its sizes up, so its buffers need this many bytes to spare.
inline constexpr std::size_t kFloorSpareBytes = 1024;

// Both buffers start on a cache line.
struct Traffic {
  const void* input;
  std::size_t input_bytes;
  void* output;
  std::size_t output_bytes;
};

// Each loop reads the input once and writes the output once. No one order of doing that is the fastest at every size,
// so the memory floor is the least of their times.
std::vector<Loop> floor_loops(const Traffic& traffic);

// Adds vectors of floats in registers, until the sums have come to kAddedBytes.
inline constexpr std::size_t kAddedBytes = std::size_t{12} << 16;
void add_in_registers();

std::size_t widest_vector_bytes();

}  // namespace nnpool::bench
