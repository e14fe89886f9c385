#include "plain/report.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <regex>
#include <stdexcept>
#include <vector>

#include "cases/layer_file.hpp"
#include "cases/tensor.hpp"
#include "plain/nested_loop.hpp"
#include "time_ratio.hpp"

namespace nnpool::bench {
namespace {

using tools::Tensor;

// The times are the least so far, in seconds.
struct Row {
  tools::Layer layer;
  const char* kernel = "";
  double scalar = testing::kInfinity;
  double loop = testing::kInfinity;
};

// The loop rounds in its own way. That may move an integer by one, and a float by a step of its type or by the error
// of a long chain of additions.
bool agrees(const tools::Layer& layer, const Tensor& output, const Tensor& expected) {
  const double step = std::max(std::ldexp(2, -layer.type->precision), 1e-4);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double tolerance = layer.type->is_float() ? step * std::max(1.0, std::fabs(expected[i])) : 1;
    if (!(std::fabs(output[i] - expected[i]) <= (layer.op == Op::max ? 0 : tolerance))) return false;
  }
  return true;
}

void measure(Row& row, bool checks) {
  constexpr double kBurstSeconds = 20e-6, kBudgetSeconds = 10e-3;
  const tools::Layer& layer = row.layer;
  const auto plan = layer.type->plan(layer.descriptor(), Isa::scalar);
  const NestedLoop loop = nested_loop(layer);
  const Tensor input = Tensor::random(*layer.type, tools::to_dims(layer.shape).elements());
  const Tensor ours(*layer.type, plan->output_shape().elements());
  const Tensor theirs(*layer.type, plan->output_shape().elements());
  row.kernel = plan->kernel_name();

  double spent = 0;
  const auto take_turn = [&](double& least, const auto& call) {
    const int repeats = static_cast<int>(kBurstSeconds / std::max(least, 1e-9)) + 1;
    const double seconds = seconds_for(call, repeats);
    least = std::min(least, seconds / repeats);
    spent += seconds;
  };
  while (spent < kBudgetSeconds) {
    take_turn(row.scalar, [&] { plan->run(input.data(), ours.data()); });
    take_turn(row.loop, [&] { loop(input.data(), theirs.data()); });
  }
  if (checks && !agrees(layer, theirs, ours)) throw std::runtime_error(layer.label() + ": the outputs differ");
}

void print_summary(const std::string& name, const std::vector<double>& ratios) {
  double sum_of_logs = 0;
  for (const double ratio : ratios) sum_of_logs += std::log(ratio);
  std::printf("%-16s %6zu %10.2f %8.2f %8td\n", name.c_str(), ratios.size(),
              std::exp(sum_of_logs / static_cast<double>(ratios.size())),
              *std::min_element(ratios.begin(), ratios.end()),
              std::count_if(ratios.begin(), ratios.end(), [](double ratio) { return ratio < 1; }));
}

}  // namespace

void report_plain(const std::string& filter, int passes) {
  const std::regex pattern(filter);
  std::vector<Row> rows;
  for (const tools::Layer& written : tools::built_in_layers()) {
    for (const tools::Layer& layer : tools::in_every_form(written)) {
      if (std::regex_search(layer.label(), pattern)) rows.push_back({layer});
    }
  }
  if (rows.empty()) throw std::invalid_argument("--filter matches no layer");
  for (int pass = 1; pass <= passes; ++pass) {
    std::fprintf(stderr, "pass %d of %d\n", pass, passes);
    for (Row& row : rows) measure(row, pass == 1);
  }

  std::printf("Times are in microseconds.\n\n%12s %12s %9s  %s\n", "scalar", "plain loop", "speed-up",
              "layer [kernel]");
  std::map<std::string, std::vector<double>> forms;
  std::vector<double> all;
  for (const Row& row : rows) {
    const std::string label = row.layer.label();
    all.push_back(row.loop / row.scalar);
    forms[label.substr(row.layer.name.size() + 1)].push_back(all.back());
    std::printf("%12.3f %12.3f %9.2f  %s [%s]\n", row.scalar * 1e6, row.loop * 1e6, all.back(), label.c_str(),
                row.kernel);
  }
  std::printf("\n%-16s %6s %10s %8s %8s\n", "speed-up", "layers", "geo. mean", "least", "below 1");
  for (const auto& [form, ratios] : forms) print_summary(form, ratios);
  print_summary("all", all);
}

}  // namespace nnpool::bench
