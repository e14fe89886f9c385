// Averages 2 x 2 blocks of a vision transformer's patch tokens, which follow one class token.
#include <cstdint>
#include <nnpool/nnpool.hpp>
#include <numeric>
#include <vector>

#include "check.hpp"

int main() {
  constexpr std::int64_t kImages = 2, kSide = 2, kFeatures = 2;
  std::vector<float> tokens(kImages * (1 + kSide * kSide) * kFeatures);
  std::iota(tokens.begin(), tokens.end(), 0.0F);
  std::vector<float> pooled(kImages * kFeatures);

  nnpool::Descriptor layer(nnpool::Op::average, nnpool::Layout::channels_last, {kImages, kSide, kSide, kFeatures});
  layer.window(nnpool::Window({2, 2}).stride({2, 2}));
  layer.input_strides({(1 + kSide * kSide) * kFeatures, kSide * kFeatures, kFeatures, 1});
  const nnpool::Status status = nnpool::pool(layer, tokens.data() + kFeatures, pooled.data());

  return check(status, pooled, {5, 6, 15, 16});
}
