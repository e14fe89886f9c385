#include "pool_layer.hpp"

#include <nnpool/nnpool.hpp>

static_assert(NNPOOL_VERSION_MAJOR > 0 || NNPOOL_VERSION_MINOR > 0);

const char* pool_layer() {
  constexpr int kChannels = 19;
  float input[4][4][kChannels];
  for (int i = 0; i < 16 * kChannels; ++i) {
    input[i / kChannels / 4][i / kChannels % 4][i % kChannels] = static_cast<float>(i);
  }
  nnpool::Descriptor layer(nnpool::Op::max, nnpool::Layout::channels_last, {1, 4, 4, kChannels});
  layer.window(nnpool::Window({3, 3}).stride({2, 2}).padding({1, 1}, {1, 1}));
  const auto plan = nnpool::make_plan<float>(layer);
  if (!plan) return nullptr;

  float output[2][2][kChannels] = {};
  plan->run(&input[0][0][0], &output[0][0][0]);
  // The input only ever rises, so each maximum is its window's last cell.
  for (int i = 0; i < 4 * kChannels; ++i) {
    const int y = i / kChannels / 2;
    const int x = i / kChannels % 2;
    if (output[y][x][i % kChannels] != input[2 * y + 1][2 * x + 1][i % kChannels]) return nullptr;
  }
  return nnpool::isa_name(plan->isa());
}
