// One plan on two of the caller's threads. Any split gives the same bits as a single call.
#include <cstdio>
#include <nnpool/nnpool.hpp>
#include <numeric>
#include <thread>
#include <vector>

int main() {
  nnpool::Descriptor layer(nnpool::Op::average, nnpool::Layout::channels_first, {1, 192, 35, 35});
  layer.window(nnpool::Window({3, 3}).padding({1, 1}, {1, 1}));
  const auto plan = nnpool::make_plan<float>(layer);
  if (!plan) {
    std::puts(plan.status().message());
    return 1;
  }

  std::vector<float> input(std::size_t{192} * 35 * 35);
  std::iota(input.begin(), input.end(), 0.1F);
  std::vector<float> output(input.size());

  const auto run_part = [&](int index) { plan->run(input.data(), output.data(), plan->part(index, 2)); };
  std::thread other(run_part, 1);
  run_part(0);
  other.join();

  std::vector<float> in_one_call(input.size());
  plan->run(input.data(), in_one_call.data());
  return output == in_one_call ? 0 : 1;
}
