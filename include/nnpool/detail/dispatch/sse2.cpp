// The SSE2 kernels of nnpool::dispatch, for builds without CMake. Build with -msse2 -mno-sse3.
#define NNPOOL_ISA_SOURCE sse2
#include "nnpool/detail/simd/select.hpp"
#ifdef NNPOOL_X86
#include "nnpool/detail/dispatch/isa_source.hpp"
#endif
