// An engine's own microkernel, checked by nnpool's tester beside nnpool's.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <nnpool/microkernels.hpp>
#include <nnpool/testing/global_pool_tester.hpp>
#include <numeric>

namespace {

using Params = nnpool::GlobalParams<float, nnpool::Op::average, nnpool::Layout::channels_first>;

void my_average(const float* input, std::size_t stride, float* output, std::size_t channels, const Params& params) {
  for (std::size_t channel = 0; channel < channels; ++channel, input += stride) {
    const double mean = std::accumulate(input, input + params.elements(), 0.0) / static_cast<double>(params.elements());
    output[channel] = std::clamp(static_cast<float>(mean), params.min(), params.max());
  }
}

TEST(GlobalAverage, MatchesTheReference) {
  nnpool::testing::GlobalPoolTester<float> tester;
  tester.elements(49).channels(7).qmin(128).qmax(255).iterations(15);
  tester.test(my_average);
  tester.test(nnpool::global_average_cw<float>());
}

}  // namespace
