// What the compiler's flags allow in this translation unit, and the names that keep its code apart from that of
// a unit built with other flags. Needs no xsimd.
#pragma once

#if defined(__x86_64__) || defined(__i386__)
#define NNPOOL_X86 1
#elif defined(__aarch64__) || defined(__arm__)
#define NNPOOL_ARM 1
#endif

// NNPOOL_VECTOR_ISA names the Isa of the vector back end, and is undefined where there is none.
#if defined(NNPOOL_SCALAR_ONLY)
#elif defined(__AVX2__)
#define NNPOOL_VECTOR_ISA avx2
#elif defined(__SSE2__)
#define NNPOOL_VECTOR_ISA sse2
#elif defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
#define NNPOOL_VECTOR_ISA neon
#endif

// Finer than the back end: the compiler may use any instruction that the flags allow, in any function.
#if defined(__AVX512F__)
#define NNPOOL_FLAG_LEVEL avx512
#elif defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)
#define NNPOOL_FLAG_LEVEL avx2_fma_f16c
#elif defined(__AVX2__) && defined(__FMA__)
#define NNPOOL_FLAG_LEVEL avx2_fma
#elif defined(__AVX2__)
#define NNPOOL_FLAG_LEVEL avx2
#elif defined(__AVX__)
#define NNPOOL_FLAG_LEVEL avx
#elif defined(__SSE4_1__)
#define NNPOOL_FLAG_LEVEL sse4
#elif defined(__SSE3__)
#define NNPOOL_FLAG_LEVEL sse3
#elif defined(__SSE2__)
#define NNPOOL_FLAG_LEVEL sse2
#elif defined(__ARM_FEATURE_SVE)
#define NNPOOL_FLAG_LEVEL sve
#elif defined(__ARM_NEON)
#define NNPOOL_FLAG_LEVEL neon
#else
#define NNPOOL_FLAG_LEVEL plain
#endif

#define NNPOOL_JOIN_EXPANDED(a, b) a##b
#define NNPOOL_JOIN(a, b) NNPOOL_JOIN_EXPANDED(a, b)
#define NNPOOL_QUOTE_EXPANDED(a) #a
#define NNPOOL_QUOTE(a) NNPOOL_QUOTE_EXPANDED(a)

// The linker keeps one copy of each inline function, so a copy built with -mavx2 could serve a caller on an old
// CPU. Free functions therefore live in `inline namespace NNPOOL_FLAGS`, and members of shared types are
// NNPOOL_TAGGED. Both put the flags in the symbol's name.
#ifdef NNPOOL_DISPATCH
#define NNPOOL_FLAGS NNPOOL_JOIN(dispatch_, NNPOOL_FLAG_LEVEL)
#else
#define NNPOOL_FLAGS NNPOOL_JOIN(headers_, NNPOOL_FLAG_LEVEL)
#endif
#define NNPOOL_TAGGED [[gnu::abi_tag(NNPOOL_QUOTE(NNPOOL_FLAGS))]]

// Kernels, operations and the simd layer live in `inline namespace NNPOOL_KERNELS`. In an instruction-set source
// file that is the unnamed namespace, which leaves the linker nothing to merge. Code in it may call no `std::`
// function and no inline function from outside it, for the same reason.
#ifdef NNPOOL_ISA_SOURCE
#define NNPOOL_KERNELS
#else
#define NNPOOL_KERNELS NNPOOL_FLAGS
#endif

// Drivers live in `inline namespace NNPOOL_DRIVERS`. With nnpool::dispatch they are ordinary functions, which only the
// scalar source file defines.
#ifdef NNPOOL_ISA_SOURCE
#define NNPOOL_DRIVERS drivers
#define NNPOOL_DRIVER __attribute__((noinline, visibility("hidden")))
#else
#define NNPOOL_DRIVERS NNPOOL_FLAGS
#define NNPOOL_DRIVER inline
#endif

// Forced inlining in an unoptimised build would give every temporary its own stack slot.
#ifdef __OPTIMIZE__
#define NNPOOL_ALWAYS_INLINE __attribute__((always_inline))
#else
#define NNPOOL_ALWAYS_INLINE
#endif
#define NNPOOL_INLINE NNPOOL_ALWAYS_INLINE inline
#define NNPOOL_OUTLINE __attribute__((noinline))
#ifdef __clang__
// Given a count, clang unrolls too late to keep small arrays in registers.
#define NNPOOL_UNROLL _Pragma("clang loop unroll(full)")
#else
#define NNPOOL_UNROLL _Pragma("GCC unroll 32")
#endif
#define NNPOOL_KEEP_ROLLED _Pragma("GCC unroll 1")
#define NNPOOL_RARELY(condition) __builtin_expect(static_cast<long>(condition), 0L)
