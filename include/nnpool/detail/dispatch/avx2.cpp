// The AVX2 kernels of nnpool::dispatch, for builds without CMake. Build with -mavx2 -mfma -mf16c.
#define NNPOOL_ISA_SOURCE avx2
#include "nnpool/detail/simd/select.hpp"
#ifdef NNPOOL_X86
#include "nnpool/detail/dispatch/isa_source.hpp"
#endif
