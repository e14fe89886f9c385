#include "limits/report.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <string>

#include "bare_loops.hpp"
#include "limits/demand.hpp"
#include "limits/measure.hpp"

namespace nnpool::bench {
namespace {

Workload with_window_of_5(Workload workload) {
  for (testing::Axis& axis : workload.layer.axes) axis = {axis.size, 5, 1, 2, 2};
  return workload;
}

// Gathers the ratios of time to limit under names, and keeps the names in the order of their first use.
class Summary {
 public:
  void add(const std::string& name, double ratio) {
    if (ratios_.count(name) == 0) names_.push_back(name);
    ratios_[name].push_back(ratio);
  }

  void print() const {
    for (const std::string& name : names_) {
      const std::vector<double>& ratios = ratios_.at(name);
      const auto count = static_cast<double>(ratios.size());
      double sum_of_logs = 0;
      for (const double ratio : ratios) sum_of_logs += std::log(ratio);
      const auto cliffs = std::count_if(ratios.begin(), ratios.end(), [](double ratio) { return ratio > 8; });
      std::printf("%-18s %6zu %10.2f %10.2f %8.1f%%\n", name.c_str(), ratios.size(), std::exp(sum_of_logs / count),
                  *std::max_element(ratios.begin(), ratios.end()), 100 * static_cast<double>(cliffs) / count);
    }
  }

 private:
  std::vector<std::string> names_;
  std::map<std::string, std::vector<double>> ratios_;
};

}  // namespace

void list_workloads(const std::vector<Workload>& workloads) {
  for (const Workload& workload : workloads) {
    const Demand demand = demand_of(workload);
    std::printf("%s: reads %zu, writes %zu and computes %.0f bytes\n", workload.label().c_str(), demand.bytes_read,
                demand.bytes_written, demand.bytes_computed);
  }
}

void report_limits(const std::vector<Workload>& workloads, int passes) {
  // A layer's passes lie seconds apart, so that a slow spell of the machine cannot spoil them all.
  std::vector<Timing> timings(workloads.size());
  std::vector<Timing> timings_of_5(workloads.size());
  for (int pass = 1; pass <= passes; ++pass) {
    std::fprintf(stderr, "pass %d of %d\n", pass, passes);
    for (std::size_t i = 0; i < workloads.size(); ++i) {
      measure(workloads[i], timings[i]);
      if (workloads[i].group == kLargeGroup) measure(with_window_of_5(workloads[i]), timings_of_5[i]);
    }
  }

  std::printf("nnpool runs on %s, and the limits use vectors of %zu bytes. Times are in microseconds.\n\n",
              isa_name(best_isa()), widest_vector_bytes());
  std::printf("%12s %10s %10s %10s  %s\n", "time", "floor", "arithmetic", "over limit", "layer [kernel]");
  Summary groups;
  Summary sets;
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    const Workload& workload = workloads[i];
    const Timing& timing = timings[i];
    const double ratio = timing.run / timing.limit();
    std::printf("%12.3f %10.3f %10.3f %10.2f  %s [%s]", timing.run, timing.floor, timing.arithmetic, ratio,
                workload.label().c_str(), timing.kernel);
    if (workload.group == kLargeGroup) std::printf(": %.1f times a window of 5", timing.run / timings_of_5[i].run);
    std::printf("\n");
    groups.add(workload.set + "/" + workload.group, ratio);
    sets.add("all " + workload.set, ratio);
  }
  std::printf("\n%-18s %6s %10s %10s %9s\n", "time over limit", "layers", "geo. mean", "worst", "above 8");
  groups.print();
  sets.print();
}

}  // namespace nnpool::bench
