// tools/run-matrix compiles this twice, with and without -ffast-math, and links the fast object first. The strict one
// has main(), and must still get its NaN.
#include <cmath>
#include <nnpool/nnpool.hpp>

namespace {

float global_max(const float (&cells)[4], nnpool::Isa isa) {
  nnpool::Descriptor layer(nnpool::Op::max, nnpool::Layout::channels_first, {1, 1, 4});
  float result = 0;
  nnpool::make_plan<float>(layer.global(), isa)->run(cells, &result);
  return result;
}

}  // namespace

#ifdef __FAST_MATH__
float fast_max(const float (&cells)[4], nnpool::Isa isa) { return global_max(cells, isa); }
#else
int main() {
  for (const nnpool::Isa isa : nnpool::all_isas) {
    if (nnpool::isa_available(isa) && !std::isnan(global_max({NAN, 1, 2, 3}, isa))) return 1;
  }
}
#endif
