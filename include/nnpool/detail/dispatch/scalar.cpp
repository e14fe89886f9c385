// The portable kernels of nnpool::dispatch, and the drivers that all its kernels share. Needs no flags, and no xsimd.
#define NNPOOL_ISA_SOURCE scalar
#define NNPOOL_SCALAR_ONLY
#include "nnpool/detail/dispatch/isa_source.hpp"
