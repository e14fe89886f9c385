// The mean over the tokens of each sentence in a padded batch.
#include <cstdint>
#include <nnpool/nnpool.hpp>
#include <vector>

#include "check.hpp"

int main() {
  constexpr std::int64_t kSentences = 2, kTokens = 3, kFeatures = 2;
  const std::vector<float> tokens{1, 2, 3, 6, 99, 99, 4, 5, 99, 99, 99, 99};
  const std::vector<std::uint8_t> attention_mask{1, 1, 0, 1, 0, 0};
  std::vector<float> means(kSentences * kFeatures);

  nnpool::Descriptor layer(nnpool::Op::average, nnpool::Layout::channels_last, {kSentences, kTokens, kFeatures});
  const auto plan = nnpool::make_plan<float>(layer.global());
  const nnpool::Status status =
      plan ? plan->run_masked(tokens.data(), attention_mask.data(), means.data()) : plan.status();

  return check(status, means, {2, 4, 4, 5});
}
