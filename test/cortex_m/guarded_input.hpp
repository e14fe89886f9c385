// Places for a tensor at the two ends of RAM, where a read outside it faults. board.ld leaves 192 KB free at each.
#pragma once

#include <cstddef>

enum class Guard { before, after };

void* guarded_bytes(Guard guard, std::size_t count);

template <class T>
T* guarded_input(Guard guard, std::size_t count) {
  return static_cast<T*>(guarded_bytes(guard, count * sizeof(T)));
}
