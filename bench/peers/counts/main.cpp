// nnpool-counts: prints the instructions that nnpool and XNNPACK take on each layer, as a Markdown table. It runs under
// qemu with plugin.cpp loaded, which tools/count-instructions arranges. Set-up is left out.

#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <nnpool/nnpool.hpp>
#include <optional>

#include "peers/contenders.hpp"
#include "request.hpp"

namespace nnpool::peers {
namespace {

using tools::Tensor;

class Counter {
 public:
  Counter() {
    if (pipe2(pipe_, O_NONBLOCK) != 0) throw std::runtime_error("cannot open a pipe");
    so_far();  // binds the symbols that it calls
    overhead_ = count([] {});
  }

  // The first call of a function may also bind its symbols, so the second is counted.
  std::uint64_t count(const std::function<void()>& call) const {
    call();
    const std::uint64_t before = so_far();
    call();
    return so_far() - before - overhead_;
  }

 private:
  std::uint64_t so_far() const {
    std::uint64_t instructions = 0;
    syscall(kCountRequest, pipe_[1]);
    if (read(pipe_[0], &instructions, sizeof instructions) != sizeof instructions) {
      throw std::runtime_error("nothing counts the instructions; run this through tools/count-instructions");
    }
    return instructions;
  }

  int pipe_[2] = {};
  std::uint64_t overhead_ = 0;
};

// Prints the layer's row. Returns XNNPACK's count over nnpool's, unless XNNPACK lacks the layer or gives other outputs.
std::optional<double> compare(const tools::Layer& layer, const Counter& counter, bool prints_unmatched) {
  const tools::DataType& type = *layer.type;
  const auto plan = type.plan(layer.descriptor(), best_isa());
  const auto spare = static_cast<std::int64_t>(kSpareBytes);
  const Tensor input = Tensor::random(type, tools::to_dims(layer.shape).elements() + spare);
  const Tensor output(type, plan->output_shape().elements() + spare);
  const Tensor ours(type, plan->output_shape().elements());

  Problem problem(layer);
  problem.input = input.data();
  problem.output = output.data();
  std::vector<Entry> entries;
  enter_xnnpack(problem, entries);
  if (entries.empty() && !prints_unmatched) return std::nullopt;

  const std::uint64_t our_count = counter.count([&] { plan->run(input.data(), ours.data()); });
  const std::uint64_t their_count = entries.empty() ? 0 : counter.count(entries.front().run);
  const bool is_matched = !entries.empty() && agrees(problem, output, ours);
  std::printf("| %s | %s | %" PRIu64, layer.label().c_str(), plan->kernel_name(), our_count);
  if (!is_matched) {
    std::printf(" | %s | |\n", entries.empty() ? "none" : "other outputs");
    return std::nullopt;
  }
  const double ratio = static_cast<double>(their_count) / static_cast<double>(our_count);
  std::printf(" | %" PRIu64 " | %.2f |\n", their_count, ratio);
  return ratio;
}

void print_summary(std::vector<double> ratios) {
  std::sort(ratios.begin(), ratios.end());
  double sum_of_logs = 0;
  for (const double ratio : ratios) sum_of_logs += std::log(ratio);
  std::printf(
      "\nXNNPACK's instructions over nnpool's, on %zu layers: geometric mean %.2f, median %.2f, least %.2f, %td below "
      "1\n",
      ratios.size(), std::exp(sum_of_logs / static_cast<double>(ratios.size())),
      (ratios[ratios.size() / 2] + ratios[(ratios.size() - 1) / 2]) / 2, ratios.front(),
      std::count_if(ratios.begin(), ratios.end(), [](double ratio) { return ratio < 1; }));
}

}  // namespace
}  // namespace nnpool::peers

int main(int argc, char** argv) try {
  namespace peers = nnpool::peers;
  CLI::App app("Counts the instructions of nnpool and of XNNPACK.");
  std::string filter;
  bool all = false;
  app.add_option("--filter", filter, "A regular expression over names such as resnet50_stem/u8/last");
  app.add_flag("--all", all, "Also count the layers that XNNPACK lacks");
  CLI11_PARSE(app, argc, argv);
  const auto layers = peers::layers_with_peers(filter);

  const peers::Counter counter;
  std::vector<double> ratios;
  std::printf("| layer | kernel | nnpool | XNNPACK | ratio |\n|---|---|--:|--:|--:|\n");
  for (const auto& layer : layers) {
    if (const auto ratio = peers::compare(layer, counter, all)) ratios.push_back(*ratio);
  }
  if (!ratios.empty()) peers::print_summary(ratios);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "nnpool-counts: %s\n", error.what());
  return 1;
}
