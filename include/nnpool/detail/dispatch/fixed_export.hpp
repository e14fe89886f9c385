// The fixed-point part of an instruction-set source file. export_tables.hpp includes it, after choosing Backend.
#pragma once

#include <cstdint>

#include "nnpool/detail/dispatch/fixed_exported.hpp"
#include "nnpool/detail/qformat/loops.hpp"

namespace nnpool::detail::exported {

// NOLINTNEXTLINE(misc-definitions-in-headers): each table is defined by one source file.
const FixedPoint NNPOOL_JOIN(fixed_, NNPOOL_ISA_SOURCE) = {q_format::make_entries<Backend, std::int8_t>(),
                                                           q_format::make_entries<Backend, std::int16_t>()};

}  // namespace nnpool::detail::exported
