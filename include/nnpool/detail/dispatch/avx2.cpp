// The AVX2 kernels of nnpool::dispatch. Build with -mavx2 -mfma -mf16c.
// xsimd is renamed so that the linker cannot merge its inline functions with those of other files.
#define NNPOOL_ISA_SOURCE avx2
#define xsimd nnpool_xsimd_avx2
#include "nnpool/detail/dispatch/export_tables.hpp"
