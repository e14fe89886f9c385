// The instructions and the stack that a piece of code takes, under qemu's -icount.
#pragma once

#include <cstdint>

struct Cost {
  std::uint32_t instructions, stack_bytes;
};

/// Runs work(data), which must take fewer than 4 million instructions for the count to hold. The stack is watched to a
/// depth of `most_stack` bytes.
Cost measure(void (*work)(void*), void* data, std::uint32_t most_stack);

template <class Work>
Cost measure(Work work, std::uint32_t most_stack) {
  return measure([](void* data) { (*static_cast<Work*>(data))(); }, &work, most_stack);
}
