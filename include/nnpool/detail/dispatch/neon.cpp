// The NEON kernels of nnpool::dispatch. On ARMv7, build with -mfpu=neon.
// xsimd is renamed so that the linker cannot merge its inline functions with those of other files.
#define NNPOOL_ISA_SOURCE neon
#define xsimd nnpool_xsimd_neon
#include "nnpool/detail/dispatch/export_tables.hpp"
