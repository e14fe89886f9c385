// Converts plain values between the C interface and the C++ one.
#pragma once

#include <nnpool/nnpool.h>

#include <cstddef>
#include <cstdint>
#include <nnpool/detail/planning/refusals.hpp>
#include <nnpool/dims.hpp>
#include <nnpool/isa.hpp>
#include <nnpool/status.hpp>

namespace nnpool::c {

using detail::invalid;
using detail::unsupported;

inline nnpool_status to_c(const Status& status) noexcept {
  return {static_cast<nnpool_code>(status.code()), status.message()};
}

inline nnpool_dims to_c(const Dims& dims) noexcept {
  nnpool_dims result{dims.size(), {}};
  for (std::size_t axis = 0; axis < dims.size(); ++axis) result.values[axis] = dims[axis];
  return result;
}

/// Too great a count gives overflowed Dims, which validation refuses by the name of their field.
inline Dims from_c(const nnpool_dims& dims) noexcept {
  static_assert(NNPOOL_MAX_DIMS == Dims::capacity);
  return {dims.values, dims.count > Dims::capacity ? Dims::capacity + 1 : static_cast<std::size_t>(dims.count)};
}

inline Isa isa_from_c(nnpool_isa isa) noexcept { return isa == NNPOOL_ISA_BEST ? best_isa() : static_cast<Isa>(isa); }

template <class T>
bool is_aligned(const void* pointer) noexcept {
  return reinterpret_cast<std::uintptr_t>(pointer) % alignof(T) == 0;
}

/// Checks the `size` of a caller's struct. A newer struct is longer, and is accepted while the members that this
/// release does not know are zero. No release has had a shorter one: the first to add a member must accept this size,
/// and read the missing members as zero.
template <class Struct>
Status check_sized(const Struct* descriptor) noexcept {
  // A size that was never set is unlikely to be this small, and must not be trusted to bound a read.
  constexpr std::size_t greatest_size = 4096;
  if (descriptor == nullptr) return invalid("descriptor: the pointer is null");
  if (descriptor->size < sizeof(Struct) || descriptor->size > greatest_size) {
    return invalid("size: no release has a struct of this size; set it to the struct's sizeof");
  }
  bool asks_for_more = descriptor->reserved != 0;
  const auto* const bytes = reinterpret_cast<const unsigned char*>(descriptor);
  for (std::size_t i = sizeof(Struct); i < descriptor->size; ++i) asks_for_more = asks_for_more || bytes[i] != 0;
  return asks_for_more ? unsupported("descriptor: it sets a member that is newer than this library") : Status();
}

}  // namespace nnpool::c
