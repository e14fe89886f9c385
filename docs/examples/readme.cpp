// The README's example: the max pool at the start of ResNet-50.
#include <cstdio>
#include <nnpool/nnpool.hpp>
#include <vector>

namespace {

int fail(const char* message) {
  std::fprintf(stderr, "%s\n", message);
  return 1;
}

}  // namespace

int main() {
  std::vector<float> input(std::size_t{112} * 112 * 64, -2.0F);
  input.back() = 3.0F;

  nnpool::Descriptor stem(nnpool::Op::max, nnpool::Layout::channels_last, {1, 112, 112, 64});
  stem.window(nnpool::Window({3, 3}).stride({2, 2}).padding({1, 1}, {1, 1}));

  const auto plan = nnpool::make_plan<float>(stem);  // validates, and picks a kernel
  if (!plan) return fail(plan.status().message());

  std::vector<float> output(static_cast<std::size_t>(plan->output_shape().elements()));
  plan->run(input.data(), output.data());  // as often as needed, from any thread

  if (plan->output_shape() != nnpool::Dims{1, 56, 56, 64}) return fail("wrong shape");
  if (output.front() != -2.0F || output.back() != 3.0F) return fail("wrong values");
  std::printf("ran %s on %s\n", plan->kernel_name(), nnpool::isa_name(plan->isa()));
}
