// Which vector back end this translation unit's flags allow. It needs no xsimd.
#pragma once

#if defined(__x86_64__) || defined(__i386__)
#define NNPOOL_X86 1
#elif defined(__aarch64__) || defined(__arm__)
#define NNPOOL_ARM 1
#endif

// NNPOOL_VECTOR_ISA names both the Isa and its file in backends/. It is undefined where there is no vector back end.
#if defined(NNPOOL_SCALAR_ONLY)
#elif defined(__AVX2__)
#define NNPOOL_VECTOR_ISA avx2
#elif defined(__SSE2__)
#define NNPOOL_VECTOR_ISA sse2
#elif defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
#define NNPOOL_VECTOR_ISA neon
#endif
