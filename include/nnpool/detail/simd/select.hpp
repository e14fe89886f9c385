// Which family of CPUs the compiler targets, and which vector back end this translation unit uses. It needs no xsimd.
#pragma once

// NNPOOL_ARM stands for the Arm targets that can have NEON, and can tell whether they do. That leaves out Cortex-M,
// big-endian and soft-float targets, which run the scalar back end. CMake reads these macros too.
#if defined(__x86_64__) || defined(__i386__)
#define NNPOOL_X86 1
#elif defined(__ARM_BIG_ENDIAN)
#elif defined(__ARM_NEON)
#define NNPOOL_ARM 1
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'A' && defined(__arm__) && defined(__ARM_FP) && \
    defined(__linux__)
#define NNPOOL_ARM 1
#endif

// NNPOOL_VECTOR_ISA names both the Isa and its file in backends/. It is undefined where there is no vector back end.
// A source file of nnpool::dispatch names its own, and any other file takes the best that its flags allow.
#if defined(NNPOOL_SCALAR_ONLY)
#elif defined(NNPOOL_ISA_SOURCE)
#define NNPOOL_VECTOR_ISA NNPOOL_ISA_SOURCE
#elif defined(__AVX2__)
#define NNPOOL_VECTOR_ISA avx2
#elif defined(__SSE2__)
#define NNPOOL_VECTOR_ISA sse2
#elif defined(__ARM_NEON) && defined(NNPOOL_ARM)
#define NNPOOL_VECTOR_ISA neon
#endif

// On Cortex-M the CMSIS-NN calls run the lean kernels, whose back ends in lean/ assume little-endian lanes.
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define NNPOOL_LEAN 1
#if defined(NNPOOL_SCALAR_ONLY) || defined(__ARM_BIG_ENDIAN)
#elif defined(__ARM_FEATURE_MVE)
#define NNPOOL_LEAN_HELIUM 1
#elif defined(__ARM_FEATURE_DSP)
#define NNPOOL_LEAN_DSP 1
#endif
#endif
