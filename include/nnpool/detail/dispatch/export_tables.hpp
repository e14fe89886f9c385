// The body of each instruction-set source file, which first defines NNPOOL_ISA_SOURCE as its Isa.
//
// With one or more of NNPOOL_PART_F32, _F16, _BF16, _S8, _U8, _S16, _FIXED and _DRIVERS defined, the file holds those
// parts alone. Built once for each part, it lets a program link only what it uses.
#pragma once

#if !defined(NNPOOL_PART_F32) && !defined(NNPOOL_PART_F16) && !defined(NNPOOL_PART_BF16) && \
    !defined(NNPOOL_PART_S8) && !defined(NNPOOL_PART_U8) && !defined(NNPOOL_PART_S16) &&    \
    !defined(NNPOOL_PART_FIXED) && !defined(NNPOOL_PART_DRIVERS)
#define NNPOOL_PART_F32
#define NNPOOL_PART_F16
#define NNPOOL_PART_BF16
#define NNPOOL_PART_S8
#define NNPOOL_PART_U8
#define NNPOOL_PART_S16
#define NNPOOL_PART_FIXED
#define NNPOOL_PART_DRIVERS
#endif

#if defined(NNPOOL_PART_DRIVERS) && defined(NNPOOL_SCALAR_ONLY)
#define NNPOOL_DEFINE_DRIVERS
#include "nnpool/detail/dispatch/all_drivers.hpp"
#endif

#include "nnpool/detail/dispatch/exported.hpp"
#include "nnpool/detail/dispatch/kernel_list.hpp"

namespace nnpool::detail::exported {

#ifdef NNPOOL_SCALAR_ONLY
using Backend = simd::Portable;
#else
using Backend = simd::Native;
static_assert(Isa::NNPOOL_ISA_SOURCE == Isa::NNPOOL_VECTOR_ISA, "the compiler's flags select another instruction set");
#endif

// NOLINTBEGIN(misc-definitions-in-headers): each table is defined by one source file.
#define NNPOOL_DEFINE_TABLE(T) \
  template <>                  \
  const KernelTable Pooling<Isa::NNPOOL_ISA_SOURCE, T>::table = make_kernel_table<Backend, T>();

#ifdef NNPOOL_PART_F32
NNPOOL_DEFINE_TABLE(float)
#endif
#ifdef NNPOOL_PART_F16
NNPOOL_DEFINE_TABLE(float16)
#endif
#ifdef NNPOOL_PART_BF16
NNPOOL_DEFINE_TABLE(bfloat16)
#endif
#ifdef NNPOOL_PART_S8
NNPOOL_DEFINE_TABLE(std::int8_t)
#endif
#ifdef NNPOOL_PART_U8
NNPOOL_DEFINE_TABLE(std::uint8_t)
#endif
#ifdef NNPOOL_PART_S16
NNPOOL_DEFINE_TABLE(std::int16_t)
#endif
// NOLINTEND(misc-definitions-in-headers)

}  // namespace nnpool::detail::exported

#ifdef NNPOOL_PART_FIXED
#include "nnpool/detail/dispatch/fixed_export.hpp"
#endif
