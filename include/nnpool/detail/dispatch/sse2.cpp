// The SSE2 kernels of nnpool::dispatch. Build with -msse2 -mno-sse3.
// xsimd is renamed so that the linker cannot merge its inline functions with those of other files.
#define NNPOOL_ISA_SOURCE sse2
#define xsimd nnpool_xsimd_sse2
#include "nnpool/detail/dispatch/export_tables.hpp"
