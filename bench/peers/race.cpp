#include "race.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <memory>
#include <nnpool/nnpool.hpp>

#include "cases/tensor.hpp"
#include "contenders.hpp"

namespace nnpool::peers {
namespace {

using tools::Tensor;
using Role = Entry::Role;

// All times are in microseconds.
constexpr double kBudget = 10'000;  // for nnpool and for each entry of a peer
constexpr double kBurst = 20;       // the shortest stretch that the clock is trusted with
constexpr int kRounds = 40;

double now() {
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double time_of(const Entry& entry, int calls) {
  const double start = now();
  for (int call = 0; call < calls; ++call) entry.run();
  return (now() - start) / calls;
}

struct Standing {
  const Entry* entry;
  double best;
  double spent;
};

// A peer whose first call took over a millisecond, and ten times the leading peer's, cannot become the best.
void retire_stragglers(std::vector<Standing>& standings) {
  double lead = testing::kInfinity;
  for (const Standing& standing : standings) {
    if (standing.entry->role == Role::peer) lead = std::min(lead, standing.best);
  }
  for (Standing& standing : standings) {
    if (standing.entry->role == Role::peer && standing.best > std::max(10 * lead, 1000.0)) standing.spent = 2 * kBudget;
  }
}

// One untimed call to warm the cache again, then three bursts. A slow entry gets one call in all.
void take_turn(Standing& standing) {
  const double start = now();
  const bool is_slow = standing.best > kBudget / 4;
  if (!is_slow) standing.entry->run();
  for (int burst = 0; burst < (is_slow ? 1 : 3); ++burst) {
    const int calls = static_cast<int>(kBurst / (standing.best + 1e-3)) + 1;
    standing.best = std::min(standing.best, time_of(*standing.entry, calls));
  }
  standing.spent += now() - start;
}

}  // namespace

void race(const tools::Layer& layer, std::ostream& csv) {
  const tools::DataType& type = *layer.type;
  const std::shared_ptr<tools::AnyPlan> plan = type.plan(layer.descriptor(), best_isa());
  const auto spare = static_cast<std::int64_t>(kSpareBytes);
  const Tensor input = Tensor::random(type, tools::to_dims(layer.shape).elements() + spare);
  const Tensor output(type, plan->output_shape().elements() + spare);
  const Tensor expected(type, plan->output_shape().elements());
  type.plan(layer.descriptor(), Isa::scalar)->run(input.data(), expected.data());

  Problem problem(layer);
  problem.input = input.data();
  problem.output = output.data();
  std::vector<Entry> entries = {
      {Role::ours, "nnpool", plan->kernel_name(), [&] { plan->run(input.data(), output.data()); }}};
  for (const bench::Loop& loop :
       bench::floor_loops({input.data(), problem.input_bytes(), output.data(), problem.output_bytes()})) {
    entries.push_back({Role::floor, "floor", "", loop});
  }
  for (auto* enter : {enter_xnnpack, enter_onednn, enter_onnxruntime}) enter(problem, entries);

  std::vector<Standing> standings;
  for (const Entry& entry : entries) {
    std::memset(output.data(), 0x55, output.bytes());
    const double first_time = time_of(entry, 1);
    if (entry.role == Role::floor || entry.role == Role::overhead || agrees(problem, output, expected)) {
      standings.push_back({&entry, first_time, 0});
    } else if (entry.role == Role::ours) {
      throw std::runtime_error(layer.label() + ": nnpool's vector and scalar kernels disagree");
    }
  }
  retire_stragglers(standings);
  for (int round = 1; round <= kRounds; ++round) {
    for (Standing& standing : standings) {
      // The floor has many entries and an overhead takes microseconds, so a smaller share serves them as well.
      const bool competes = standing.entry->role == Role::ours || standing.entry->role == Role::peer;
      if (standing.spent <= (competes ? kBudget : kBudget / 4) * round / kRounds) take_turn(standing);
    }
  }

  constexpr const char* kRoles[] = {"ours", "peer", "overhead", "floor"};
  for (const auto& [entry, best, spent] : standings) {
    csv << layer.name << ',' << type.name << ',' << (problem.channels_last ? "last" : "first") << ','
        << problem.channels << ',' << kRoles[static_cast<int>(entry->role)] << ',' << entry->library << ",\""
        << entry->method << "\"," << best << '\n';
  }
}

}  // namespace nnpool::peers
