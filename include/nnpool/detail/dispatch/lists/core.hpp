// Which families of kernels are the core of a max or a sum.
//
// Microkernels and CMSIS-NN calls choose among the core entries of a list, in the list's order, and link no others.
// That keeps such a program under 100 KB on x86, which tools/run-matrix checks. So the core is small: the quickest
// kernels for one row of windows and for global pooling, and Direct, which takes any shape in
// place of the general kernel.
// The driver of a core family belongs in core_drivers.hpp.
#pragma once

#include "nnpool/detail/kernels/any_layout/direct.hpp"

#ifdef NNPOOL_VECTOR_ISA
#include "nnpool/detail/kernels/across_channels/stream.hpp"
#include "nnpool/detail/kernels/across_channels/stream_untiled.hpp"
#include "nnpool/detail/kernels/across_channels/tap_list.hpp"
#include "nnpool/detail/kernels/along_rows/long_run.hpp"
#endif

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class Loop>
inline constexpr bool is_core = false;

template <class R>
inline constexpr bool is_core<Direct<R>> = true;

#ifdef NNPOOL_VECTOR_ISA
/// Byte sums are the largest core, so a fallback instruction set leaves out their unrolled lists.
template <class R, int Only>
inline constexpr bool is_core<TapListUnrolled<R, Only>> =
    !simd::Native::is_fallback || sizeof(typename R::Element) > 1 || R::idempotent;
template <class R>
inline constexpr bool is_core<TapListLooped<R>> = true;
template <class R>
inline constexpr bool is_core<Stream<R>> = true;
template <class R>
inline constexpr bool is_core<StreamUntiled<R>> = true;
template <class R>
inline constexpr bool is_core<LongRun<R>> = true;
#endif

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
