// The only symbol that the fixed-point part of an instruction-set source file defines: one constant table.
#pragma once

#include <cstdint>

#include "nnpool/detail/qformat/entries.hpp"

namespace nnpool::detail::exported {

struct FixedPoint {
  FixedEntries<std::int8_t> bytes;
  FixedEntries<std::int16_t> words;
};

extern const FixedPoint fixed_scalar, fixed_sse2, fixed_avx2, fixed_neon;

}  // namespace nnpool::detail::exported
