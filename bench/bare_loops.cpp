#include "bare_loops.hpp"

#include <algorithm>
#include <cstdint>

namespace nnpool::bench {
namespace {

constexpr std::size_t kLine = 64;

template <std::size_t kBytes>
struct Vectors {
  using Bits [[gnu::vector_size(kBytes), gnu::may_alias]] = std::uint64_t;
  using Floats [[gnu::vector_size(kBytes)]] = float;
};

// A body's `run` takes the instruction set of the function into which it is inlined.

// Reads the input as kStreams sequential streams, and turns from reading to writing `turns` times.
template <std::size_t kStreams, std::size_t kPrefetchBytes>
struct Stream {
  Traffic traffic;
  std::size_t turns;

  template <std::size_t kBytes>
  [[gnu::always_inline]] void run() const {
    using Bits = typename Vectors<kBytes>::Bits;
    constexpr std::size_t kPerLine = kLine / kBytes;
    const auto* input = static_cast<const char*>(traffic.input);
    auto* output = static_cast<char*>(traffic.output);
    const std::size_t output_bytes = traffic.output_bytes;
    const std::size_t length = (traffic.input_bytes / kStreams + kLine - 1) / kLine * kLine;
    const std::size_t read_step = length / turns + 1;
    const std::size_t write_step = output_bytes / turns + 1;
    Bits even{};
    Bits odd{};
    for (std::size_t turn = 1, last_turn = turns, read = 0, written = 0; turn <= last_turn; ++turn) {
      for (const std::size_t end = std::min(turn * read_step, length); read < end; read += 4 * kLine / kStreams) {
#pragma GCC unroll 16
        for (std::size_t i = 0; i < 4 * kPerLine; ++i) {
          const std::size_t line = i / kPerLine;
          const char* vector =
              input + read + line % kStreams * length + line / kStreams * kLine + i % kPerLine * kBytes;
          if (kPrefetchBytes > 0 && i % kPerLine == 0) __builtin_prefetch(vector + kPrefetchBytes);
          if (i % 2 == 0) even |= *reinterpret_cast<const Bits*>(vector);
          if (i % 2 == 1) odd |= *reinterpret_cast<const Bits*>(vector);
        }
      }
      const Bits value = even | odd;
      for (const std::size_t end = std::min(turn * write_step, output_bytes); written < end; written += 2 * kLine) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < 2 * kPerLine; ++i) {
          char* vector = output + written + i * kBytes;
          if (kPrefetchBytes > 0 && i % kPerLine == 0) __builtin_prefetch(vector + kPrefetchBytes);
          *reinterpret_cast<Bits*>(vector) = value;
        }
      }
    }
  }
};

// Twelve independent sums hide the latency of an addition. The compiler may not reorder float additions, and cannot
// know a volatile value, so it has to carry out every one.
struct Additions {
  template <std::size_t kBytes>
  [[gnu::always_inline]] void run() const {
    using Floats = typename Vectors<kBytes>::Floats;
    constexpr std::size_t kSums = 12;
    volatile Floats unknown = Floats{} + 1;
    const Floats step = unknown;
    Floats sums[kSums];
#pragma GCC unroll 12
    for (Floats& sum : sums) sum = unknown;
    for (std::size_t added = 0; added < kAddedBytes; added += kSums * kBytes) {
#pragma GCC unroll 12
      for (Floats& sum : sums) sum += step;
    }
#pragma GCC unroll 12
    for (const Floats& sum : sums) unknown = sum;
  }
};

#if defined(__x86_64__) || defined(__i386__)
template <class Body>
[[gnu::target("avx512f")]] void run_with_avx512(const Body& body) {
  body.template run<64>();
}

template <class Body>
[[gnu::target("avx2")]] void run_with_avx2(const Body& body) {
  body.template run<32>();
}
#endif

template <class Body>
Loop in_widest_vectors(const Body& body) {
#if defined(__x86_64__) || defined(__i386__)
  if (widest_vector_bytes() == 64) return [body] { run_with_avx512(body); };
  if (widest_vector_bytes() == 32) return [body] { run_with_avx2(body); };
#endif
  return [body] { body.template run<16>(); };
}

}  // namespace

std::size_t widest_vector_bytes() {
#if defined(__x86_64__) || defined(__i386__)
  if (__builtin_cpu_supports("avx512f")) return 64;
  if (__builtin_cpu_supports("avx2")) return 32;
#endif
  return 16;
}

std::vector<Loop> floor_loops(const Traffic& traffic) {
  std::vector<Loop> loops;
  const auto add = [&](const auto&... streams) { (loops.push_back(in_widest_vectors(streams)), ...); };
  add(Stream<1, 0>{traffic, 1}, Stream<1, 1024>{traffic, 1}, Stream<4, 0>{traffic, 1});
  const std::size_t turns = std::min(traffic.input_bytes, traffic.output_bytes) / (4 * kLine);
  if (turns < 2) return loops;
  add(Stream<1, 0>{traffic, turns}, Stream<1, 1024>{traffic, turns}, Stream<2, 0>{traffic, turns},
      Stream<4, 512>{traffic, turns});
  return loops;
}

void add_in_registers() {
  static const Loop loop = in_widest_vectors(Additions{});
  loop();
}

}  // namespace nnpool::bench
