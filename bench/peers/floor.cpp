// The memory floor: read the input once and write the output once, with no arithmetic. No one way of doing that is the
// fastest at every size, so several are entered.

#include <algorithm>

#include "contenders.hpp"

namespace nnpool::peers {
namespace {

using Vector [[gnu::vector_size(32), gnu::may_alias]] = std::uint64_t;
constexpr std::size_t kLine = 64;

// Reads the input as `kStreams` sequential streams, and turns from reading to writing `turns` times.
template <std::size_t kStreams, std::size_t kPrefetchBytes>
void stream(const char* input, std::size_t input_bytes, char* output, std::size_t output_bytes, std::size_t turns) {
  const std::size_t length = (input_bytes / kStreams + kLine - 1) / kLine * kLine;
  const std::size_t read_step = length / turns + 1;
  const std::size_t write_step = output_bytes / turns + 1;
  Vector low{};
  Vector high{};
  for (std::size_t turn = 1, read = 0, written = 0; turn <= turns; ++turn) {
    for (const std::size_t end = std::min(turn * read_step, length); read < end; read += 4 * kLine / kStreams) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) {
        const char* line = input + read + i % kStreams * length + i / kStreams * kLine;
        if (kPrefetchBytes > 0) __builtin_prefetch(line + kPrefetchBytes);
        low |= reinterpret_cast<const Vector*>(line)[0];
        high |= reinterpret_cast<const Vector*>(line)[1];
      }
    }
    const Vector value = low | high;
    for (const std::size_t end = std::min(turn * write_step, output_bytes); written < end; written += 2 * kLine) {
      if (kPrefetchBytes > 0) {
        __builtin_prefetch(output + written + kPrefetchBytes);
        __builtin_prefetch(output + written + kPrefetchBytes + kLine);
      }
      auto* lines = reinterpret_cast<Vector*>(output + written);
      lines[0] = lines[1] = lines[2] = lines[3] = value;
    }
  }
}

}  // namespace

void enter_floor(const Problem& problem, std::vector<Entry>& entries) {
  const std::size_t input_bytes = problem.input_bytes();
  const std::size_t output_bytes = problem.output_bytes();
  const auto enter = [&](auto* function, std::size_t turns) {
    const auto* input = static_cast<const char*>(problem.input);
    auto* output = static_cast<char*>(problem.output);
    entries.push_back(
        {Entry::Role::floor, "floor", "", [=] { function(input, input_bytes, output, output_bytes, turns); }});
  };
  for (auto* function : {stream<1, 0>, stream<1, 1024>, stream<4, 0>}) enter(function, 1);
  const std::size_t turns = std::min(input_bytes, output_bytes) / (4 * kLine);
  if (turns < 2) return;
  for (auto* function : {stream<1, 0>, stream<1, 1024>, stream<2, 0>, stream<4, 512>}) enter(function, turns);
}

}  // namespace nnpool::peers
