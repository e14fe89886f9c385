// Every fast division, on every possible sum at every divisor up to 256, against plain integer arithmetic.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <set>
#include <string_view>
#include <vector>

#include "detail/simd/probe.hpp"
#include "nnpool/detail/planning/prepare.hpp"

namespace nnpool::test {
namespace {

/// An average whose input scale is `above`, and whose output scale is `below`.
struct Mean {
  Convention convention;
  std::int32_t zero_point, above, below;
  /// Half the taps are counted padding, which makes the plan expect other divisors too.
  bool padded;
};

template <class T>
detail::Arithmetic arithmetic_of(const Mean& mean, std::int32_t divisor) {
  Descriptor descriptor(Op::average, Layout::channels_first, {1, 2, divisor});
  descriptor.window(Window({divisor}).padding({0}, {mean.padded ? divisor - 1 : 0}))
      .quantization({static_cast<float>(mean.above), mean.zero_point},
                    {static_cast<float>(mean.below), mean.zero_point})
      .convention(mean.convention);
  detail::PreparedLayer layer{};
  Dims shape;
  EXPECT_TRUE(detail::prepare(descriptor.fields(), detail::element_of<T>(), layer, shape));
  return layer.problem.arithmetic;
}

template <class T>
T plain_mean(const Mean& mean, std::int64_t sum, std::int32_t cells, std::int32_t divisor) {
  const bool stored = mean.convention == Convention::tflite;
  const std::int64_t zero = stored ? 0 : mean.zero_point;
  const std::int64_t top = (sum - cells * zero) * mean.above;
  const std::int64_t bottom = std::int64_t{divisor} * mean.below;
  const std::int64_t whole = std::abs(top) / bottom;
  const std::int64_t twice_rest = 2 * (std::abs(top) - whole * bottom);
  const std::int64_t nearest = top < 0 ? -whole : whole;
  // PyTorch's channels-first windows add the zero point before they round.
  const bool odd = (nearest + (mean.convention == Convention::pytorch ? zero : 0)) % 2 != 0;
  const bool further = twice_rest > bottom || (twice_rest == bottom && (stored || odd));
  const std::int64_t rounded = nearest + (!further ? 0 : top < 0 ? -1 : 1) + zero;
  return static_cast<T>(
      std::clamp<std::int64_t>(rounded, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

/// The mean never falls as the sum rises, so between two equal ones there is no need to divide.
template <class T, class Plain>
void fill_rising(const std::int32_t* sums, T* means, std::size_t count, const Plain& plain) {
  const T first = plain(sums[0]);
  if (first == plain(sums[count - 1])) {
    std::fill_n(means, count, first);
    return;
  }
  fill_rising(sums, means, count / 2, plain);
  fill_rising(sums + count / 2, means + count / 2, count - count / 2, plain);
}

/// Adds the finishing steps that it met to `met`.
template <class T>
void expect_every_sum(Divisions<T> Probe::*of_type, const Mean& mean, std::int32_t last_divisor,
                      std::set<detail::Rounding>& met) {
  constexpr std::int32_t batch = 1 << 14;
  std::vector<std::int32_t> sums(batch);
  std::vector<T> wanted(batch);
  std::vector<T> got(batch);
  const std::vector<const Probe*> probes = available_probes();
  for (std::int32_t divisor = 1; divisor <= last_divisor; ++divisor) {
    const detail::Arithmetic arithmetic = arithmetic_of<T>(mean, divisor);
    const detail::Requantization& r = arithmetic.requantization;
    met.insert(r.rounding);
    const std::int32_t cells = mean.padded && mean.convention != Convention::tflite ? (divisor + 1) / 2 : divisor;
    const std::int32_t greatest = cells * std::numeric_limits<T>::max();
    for (std::int32_t first = cells * std::numeric_limits<T>::min(); first <= greatest; first += batch) {
      const auto count =
          static_cast<std::size_t>(std::min(batch, greatest - first + 32)) / probe_granule * probe_granule;
      for (std::int32_t i = 0; i < batch; ++i) sums.begin()[i] = std::min(first + i, greatest);
      fill_rising(sums.data(), wanted.data(), count,
                  [&](std::int32_t sum) { return plain_mean<T>(mean, sum, cells, divisor); });
      for (const Probe* probe : probes) {
        // The defaults go lane by lane, and would take minutes over the larger divisors.
        if (divisor > detail::small_divisor_limit && std::string_view(probe->name) == "defaults_probe") continue;
        const Divisions<T>& all = probe->*of_type;
        for (const Division<T> division :
             {all.wide, r.word_division ? all.words : nullptr, r.small_division ? all.small : nullptr}) {
          if (division == nullptr) continue;
          division(arithmetic, cells, divisor, mean.padded, sums.data(), got.data(), count);
          if (std::equal(got.data(), got.data() + count, wanted.data())) continue;
          const auto wrong =
              static_cast<std::size_t>(std::mismatch(got.data(), got.data() + count, wanted.data()).first - got.data());
          FAIL() << probe->name << " gives " << +got[wrong] << " for " << sums[wrong] << " / " << divisor << ", not "
                 << +wanted[wrong];
        }
      }
    }
  }
}

template <class T>
void expect_byte_means(Divisions<T> Probe::*of_type, std::int32_t last_divisor) {
  std::set<detail::Rounding> met;
  for (const bool padded : {false, true}) {
    expect_every_sum(of_type, {Convention::exact, padded ? 100 : 7, 1, 1, padded}, last_divisor, met);
    expect_every_sum(of_type, {Convention::tflite, 7, 1, 1, padded}, last_divisor, met);
    expect_every_sum(of_type, {Convention::pytorch, 7, 1, 1, padded}, detail::small_divisor_limit, met);
  }
  expect_every_sum(of_type, {Convention::exact, 7, 3, 2, false}, last_divisor, met);
  expect_every_sum(of_type, {Convention::exact, 7, 8191, 8190, false}, last_divisor, met);
  EXPECT_EQ(met.size(), 4U) << "float32, quotient, remainder and near_tie should each have had a turn";
}

void expect_word_means(std::int32_t last_divisor) {
  std::set<detail::Rounding> met;
  expect_every_sum(&Probe::s16, {Convention::exact, 7, 1, 1, false}, last_divisor, met);
  expect_every_sum(&Probe::s16, {Convention::tflite, 0, 1, 1, false}, last_divisor, met);
  EXPECT_EQ(met.size(), 3U) << "float32, quotient and remainder should each have had a turn";
}

/// A mean in bytes depends on how the sum is shared among the cells: each half takes every sum, in two ways.
template <class T>
void expect_means_of_four(Divisions<T> Probe::*of_type) {
  constexpr std::size_t count = 1024;
  const auto cell = [](std::size_t way, std::size_t which) {
    const std::size_t sum = std::min<std::size_t>(way / 2, 510);
    const std::size_t first = way % 2 == 0 ? sum / 2 : std::min<std::size_t>(sum, 255);
    return static_cast<T>(static_cast<int>(which == 0 ? first : sum - first) + std::numeric_limits<T>::min());
  };
  for (const Mean& mean : {Mean{Convention::exact, 7, 1, 1, false}, Mean{Convention::exact, 100, 1, 1, false},
                           Mean{Convention::tflite, 7, 1, 1, false}, Mean{Convention::pytorch, 7, 1, 1, false}}) {
    const detail::Arithmetic arithmetic = arithmetic_of<T>(mean, 4);
    std::vector<T> cells(4 * count), wanted(count), got(count);
    for (std::size_t upper = 0; upper < count; ++upper) {
      for (std::size_t i = 0; i < count; ++i) {
        std::int64_t sum = 0;
        for (std::size_t row = 0; row < 4; ++row) sum += cells[row * count + i] = cell(row < 2 ? upper : i, row % 2);
        wanted[i] = plain_mean<T>(mean, sum, 4, 4);
      }
      for (const Probe* probe : available_probes()) {
        if ((probe->*of_type).four == nullptr) continue;
        (probe->*of_type).four(arithmetic, cells.data(), got.data(), count);
        ASSERT_EQ(got, wanted) << probe->name << ", with " << +cells[0] << " and " << +cells[count];
      }
    }
  }
}

TEST(Division, MeansOfFourBytes) {
  expect_means_of_four(&Probe::s8);
  expect_means_of_four(&Probe::u8);
}

// The next two are quick enough for emulators.
TEST(Division, SmallDivisorsOfBytes) {
  expect_byte_means(&Probe::s8, 40);
  expect_byte_means(&Probe::u8, 40);
}
TEST(Division, SmallDivisorsOfWords) { expect_word_means(9); }
TEST(LargeDivision, EveryS8Sum) { expect_byte_means(&Probe::s8, 256); }
TEST(LargeDivision, EveryU8Sum) { expect_byte_means(&Probe::u8, 256); }
TEST(LargeDivision, EveryS16Sum) { expect_word_means(256); }

}  // namespace
}  // namespace nnpool::test
