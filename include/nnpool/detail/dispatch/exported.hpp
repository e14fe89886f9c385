// The only symbols that an instruction-set source file defines: one constant table for each element type.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/problem.hpp"
#include "nnpool/float16.hpp"
#include "nnpool/isa.hpp"

namespace nnpool::detail::exported {

template <Isa Set, class T>
struct Pooling {
  static const KernelTable table;
};

#define NNPOOL_DECLARE_TABLE(isa, T) \
  template <>                        \
  const KernelTable Pooling<Isa::isa, T>::table;
#define NNPOOL_DECLARE_TABLES(T)  \
  NNPOOL_DECLARE_TABLE(scalar, T) \
  NNPOOL_DECLARE_TABLE(sse2, T)   \
  NNPOOL_DECLARE_TABLE(avx2, T)   \
  NNPOOL_DECLARE_TABLE(neon, T)

NNPOOL_DECLARE_TABLES(float)
NNPOOL_DECLARE_TABLES(float16)
NNPOOL_DECLARE_TABLES(bfloat16)
NNPOOL_DECLARE_TABLES(std::int8_t)
NNPOOL_DECLARE_TABLES(std::uint8_t)
NNPOOL_DECLARE_TABLES(std::int16_t)

#undef NNPOOL_DECLARE_TABLES
#undef NNPOOL_DECLARE_TABLE

}  // namespace nnpool::detail::exported
