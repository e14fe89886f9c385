// The lanes of the lean kernels, from the back end that simd/select.hpp names. None needs xsimd or floating point.
//
// A back end defines two class templates, for T = std::int8_t and std::int16_t. Each works on `lanes` neighbouring
// channels, and a kernel keeps at most `most_at_once` of its accumulators in registers, which is a power of two.
//
// Cells<T> holds elements as they are:
//   Lanes load(from, extent)       void store(to, lanes, extent)       Lanes splat(value)
//   Lanes larger_of(a, b)          Lanes smaller_of(a, b)
//
// Sums<T> holds the sums of at most most_summed_cells<T> elements. A value-initialised Lanes is zero.
//   Lanes add(sums, from, extent)
//   std::int32_t reciprocal(cells)                    prepares the division by at most most_divided_cells<T>.
//   void store_mean(to, sums, reciprocal, extent)     rounds to nearest, with ties away from zero.
//   void add_to(totals, sums)                         adds each lane to a std::uint32_t, modulo 2^32.
//
// keep_in_register(address) hides a loop's address from the optimiser, which would else step a copy for each load.
//
// An extent is a Whole or, where there are several lanes, a Part. No element beyond it is touched, and
// no pointer needs more than the alignment of T.
#pragma once

#include "nnpool/detail/base/compiler.hpp"
#include "nnpool/detail/simd/select.hpp"

#if NNPOOL_EXTENSIONS && defined(NNPOOL_LEAN_HELIUM)
#include "nnpool/detail/simd/lean/helium.hpp"
#elif NNPOOL_EXTENSIONS && defined(NNPOOL_LEAN_DSP)
#include "nnpool/detail/simd/lean/dsp.hpp"
#else
#include "nnpool/detail/simd/lean/plain.hpp"
#endif
