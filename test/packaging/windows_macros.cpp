// Every public header must compile after <windows.h>, whose macros these are, and leave the macros as it found them.
// The standard library and GoogleTest come first, since those made for Windows already allow for the macros.
#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <random>

#define near
#define far
#define small char
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))

#include <nnpool/compat/cmsis_nn.hpp>
#include <nnpool/fixed_point.hpp>
#include <nnpool/microkernels.hpp>
#include <nnpool/nnpool.hpp>
#include <nnpool/testing/fixed_point_tester.hpp>
#include <nnpool/testing/global_pool_tester.hpp>
#include <nnpool/testing/row_pool_tester.hpp>
#include <nnpool/testing/window_pool_tester.hpp>

static_assert(min(1, 2) + max(1, 2) == 3 && sizeof(small near far) == 1);

float clamp_width(const nnpool::KernelParams& params) { return (params.max)() - (params.min)(); }
