// The operations that each instruction set spells in its own way.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "detail/simd/probe.hpp"

namespace nnpool::test {
namespace {

template <class Lane>
void expect_shuffles(const Shuffles<Lane>& shuffles, std::size_t lanes) {
  std::mt19937 random(1);
  std::vector<Lane> from(lanes * lanes);
  for (Lane& lane : from) lane = static_cast<Lane>(random());
  std::vector<Lane> to(lanes);

  shuffles.fold(from.data(), to.data());
  for (std::size_t i = 0; i < lanes; ++i) {
    std::int64_t sum = 0;
    for (std::size_t j = 0; j < lanes; ++j) sum += from[i * lanes + j];
    ASSERT_EQ(to[i], static_cast<Lane>(sum)) << "fold, lane " << i;
  }

  shuffles.evens(from.data(), to.data());
  for (std::size_t i = 0; i < lanes; ++i) ASSERT_EQ(to[i], from[2 * i]) << "evens, lane " << i;
  shuffles.odds(from.data(), to.data());
  for (std::size_t i = 0; i < lanes; ++i) ASSERT_EQ(to[i], from[2 * i + 1]) << "odds, lane " << i;
  shuffles.shift_out(from.data(), to.data());
  for (std::size_t i = 0; i + 1 < lanes; ++i) ASSERT_EQ(to[i], from[i + 1]) << "shift_out, lane " << i;
  shuffles.shift_in(from.data(), to.data());
  for (std::size_t i = 0; i < lanes; ++i) ASSERT_EQ(to[i], from[lanes - 1 + i]) << "shift_in, lane " << i;

  const auto size = static_cast<std::ptrdiff_t>(lanes);
  for (std::ptrdiff_t group = 1; group < size; ++group) {
    for (std::ptrdiff_t stride = 1; stride <= size; ++stride) {
      const std::ptrdiff_t count = ((size / group - 1) / stride + 1) * group;
      shuffles.pick(from.data(), group, stride, count, to.data());
      for (std::ptrdiff_t i = 0; i < count; ++i) {
        ASSERT_EQ(to.begin()[i], from.begin()[i / group * group * stride + i % group])
            << "pick " << group << ", " << stride;
      }
    }
  }

  for (std::ptrdiff_t begin = -2; begin <= size + 2; ++begin) {
    for (std::ptrdiff_t end = -2; end <= size + 2; ++end) {
      shuffles.mask(begin, end, to.data());
      for (std::ptrdiff_t i = 0; i < size; ++i)
        ASSERT_EQ(to.begin()[i], i >= begin && i < end ? -1 : 0) << "mask " << begin << ", " << end;
    }
  }
}

TEST(Lanes, ShufflesAndMasksOfEveryWidth) {
  for (const Probe* probe : available_probes()) {
    if (probe->isa == Isa::scalar) continue;
    SCOPED_TRACE(probe->name);
    expect_shuffles(probe->lanes8, probe->vector_bytes);
    expect_shuffles(probe->lanes16, probe->vector_bytes / 2);
    expect_shuffles(probe->lanes32, probe->vector_bytes / 4);
  }
}

template <class Lane>
void expect_partial_vectors(const Shuffles<Lane>& shuffles, std::size_t lanes) {
  std::vector<Lane> from(lanes);
  for (std::size_t i = 0; i < lanes; ++i) from[i] = static_cast<Lane>(i + 1);
  for (std::size_t count = 0; count <= lanes; ++count) {
    std::vector<Lane> loaded(lanes, -1);
    std::vector<Lane> stored(lanes, -1);
    shuffles.load_first(from.data(), static_cast<std::ptrdiff_t>(count), loaded.data());
    shuffles.store_first(from.data(), static_cast<std::ptrdiff_t>(count), stored.data());
    for (std::size_t i = 0; i < lanes; ++i) {
      ASSERT_EQ(loaded[i], i < count ? from[i] : 0) << "load_first " << count << ", lane " << i;
      ASSERT_EQ(stored[i], i < count ? from[i] : -1) << "store_first " << count << ", lane " << i;
    }
  }
}

TEST(Lanes, PartialLoadsAndStoresOfEveryCount) {
  for (const Probe* probe : available_probes()) {
    if (probe->isa == Isa::scalar) continue;
    SCOPED_TRACE(probe->name);
    expect_partial_vectors(probe->lanes8, probe->vector_bytes);
    expect_partial_vectors(probe->lanes16, probe->vector_bytes / 2);
    expect_partial_vectors(probe->lanes32, probe->vector_bytes / 4);
  }
}

TEST(Lanes, NearestIntTakesTiesToEven) {
  std::vector<float> inputs;
  for (const float start : {-4194303.0F, -131072.0F, -8.0F, 65530.0F, 4194287.0F}) {
    for (int quarters = 0; quarters < 64; ++quarters) inputs.push_back(start + static_cast<float>(quarters) / 4);
  }
  for (const Probe* probe : available_probes()) {
    std::vector<std::int32_t> outputs(inputs.size());
    probe->nearest_int(inputs.data(), outputs.data(), inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i)
      ASSERT_EQ(outputs[i], std::lrint(inputs[i])) << probe->name << ", " << inputs[i];
  }
}

TEST(Lanes, MultiplyQ31RoundsHalvesUp) {
  std::mt19937 random(2);
  std::vector<std::int32_t> inputs = {INT32_MIN, INT32_MAX, -3, -1, 0, 1, 3};
  while (inputs.size() < 1024) inputs.push_back(static_cast<std::int32_t>(random()));
  for (const Probe* probe : available_probes()) {
    for (const std::int32_t multiplier : {0, 1, 1 << 30, 1234567891, INT32_MAX}) {
      std::vector<std::int32_t> outputs(inputs.size());
      probe->multiply_q31(inputs.data(), multiplier, outputs.data(), inputs.size());
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        ASSERT_EQ(outputs[i], (std::int64_t{inputs[i]} * multiplier + (1 << 30)) >> 31)
            << probe->name << ", " << inputs[i];
      }
    }
  }
}

}  // namespace
}  // namespace nnpool::test
