// Generalised-mean pooling, which ends many image-retrieval networks.
#include <cstdint>
#include <nnpool/nnpool.hpp>
#include <vector>

#include "check.hpp"

int main() {
  constexpr std::int64_t kChannels = 2, kSide = 2;
  const std::vector<float> features{2, 2, 2, 2, 0, 3, 4, 5};
  std::vector<float> embedding(kChannels);

  nnpool::Descriptor layer(nnpool::Op::lp, nnpool::Layout::channels_first, {1, kChannels, kSide, kSide});
  layer.global().lp(3, /*mean=*/true);
  const nnpool::Status status = nnpool::pool(layer, features.data(), embedding.data());

  return check(status, embedding, {2, std::cbrt(54.0F)});
}
