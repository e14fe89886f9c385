// Breaks both rules that tools/matrix/symbols.sh checks, to show that the checks can fail: it leaves the linker a copy
// of std::max to merge, and it allocates.

#include <algorithm>

namespace {

float* greater(float a, float b) { return new float(std::max(a, b)); }

}  // namespace

namespace nnpool::detail::exported {
extern float* (*const table)(float, float);
float* (*const table)(float, float) = greater;
}  // namespace nnpool::detail::exported
