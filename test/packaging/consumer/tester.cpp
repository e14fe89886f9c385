#include <gtest/gtest.h>

#include <nnpool/microkernels.hpp>
#include <nnpool/testing/global_pool_tester.hpp>

TEST(InstalledTester, ChecksAMicrokernel) {
  nnpool::testing::GlobalPoolTester<float>().elements(49).channels(7).test(nnpool::global_average_cw<float>());
}
