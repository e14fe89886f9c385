// Pools audio frames as they arrive, in chunks of any length, with the result of one call on the whole stream.
#include <cstdint>
#include <nnpool/nnpool.hpp>
#include <numeric>
#include <vector>

#include "check.hpp"

namespace {

constexpr std::int64_t kBands = 2, kWindow = 3, kHop = 2;
static_assert(kHop <= kWindow, "a longer hop would also have to skip frames that have not arrived");

// Appends each window that is complete to `pooled`, and keeps in `pending` the frames that later windows need.
nnpool::Status pool_pending(std::vector<float>& pending, std::vector<float>& pooled) {
  const std::int64_t frames = static_cast<std::int64_t>(pending.size()) / kBands;
  if (frames < kWindow) return {};
  nnpool::Descriptor layer(nnpool::Op::average, nnpool::Layout::channels_last, {1, frames, kBands});
  const auto plan = nnpool::make_plan<float>(layer.window(nnpool::Window({kWindow}).stride({kHop})));
  if (!plan) return plan.status();

  const std::int64_t windows = plan->output_shape()[1];
  const std::size_t done = pooled.size();
  pooled.resize(done + static_cast<std::size_t>(windows * kBands));
  plan->run(pending.data(), pooled.data() + done);
  pending.erase(pending.begin(), pending.begin() + static_cast<std::ptrdiff_t>(windows * kHop * kBands));
  return {};
}

}  // namespace

int main() {
  std::vector<float> stream(9 * kBands);
  std::iota(stream.begin(), stream.end(), 0.0F);
  std::vector<float> pending, pooled;
  nnpool::Status status;
  auto next = stream.begin();
  for (const std::ptrdiff_t frames : {2, 4, 1, 2}) {
    pending.insert(pending.end(), next, next + frames * kBands);
    next += frames * kBands;
    if (status) status = pool_pending(pending, pooled);
  }
  return check(status, pooled, {2, 3, 6, 7, 10, 11, 14, 15});
}
