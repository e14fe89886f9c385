// The NEON kernels of nnpool::dispatch, for builds without CMake. On ARMv7, build with -mfpu=neon.
#define NNPOOL_ISA_SOURCE neon
#include "nnpool/detail/simd/select.hpp"
#ifdef NNPOOL_ARM
#include "nnpool/detail/dispatch/isa_source.hpp"
#endif
