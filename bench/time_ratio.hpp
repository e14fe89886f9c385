// Compares two calls on a machine whose speed drifts.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <limits>

namespace nnpool::bench {

template <class Call>
double seconds_for(const Call& call, int repeats) {
  const auto start = std::chrono::steady_clock::now();
  for (int repeat = 0; repeat < repeats; ++repeat) {
    call();
    benchmark::ClobberMemory();
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The time of `call` over that of `baseline`. They take turns in short bursts, and each keeps its least time.
template <class Call, class Baseline>
double time_ratio(const Call& call, const Baseline& baseline) {
  constexpr double kLeastBurstSeconds = 10e-6;
  constexpr int kTurns = 15;
  baseline();
  int repeats = 2;
  while (seconds_for(baseline, repeats) < kLeastBurstSeconds) repeats *= 2;
  double least = std::numeric_limits<double>::infinity();
  double least_baseline = least;
  for (int turn = 0; turn < kTurns; ++turn) {
    least = std::min(least, seconds_for(call, repeats));
    least_baseline = std::min(least_baseline, seconds_for(baseline, repeats));
  }
  return least / least_baseline;
}

}  // namespace nnpool::bench
