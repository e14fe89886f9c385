// Prints what becomes of each operation, in a build that NNPOOL_OPS may have trimmed.
#include <cstdint>
#include <cstdio>
#include <nnpool/microkernels.hpp>
#include <nnpool/nnpool.hpp>

namespace {

using nnpool::Op;

void report(const char* name, const nnpool::Status& status, float result) {
  if (status) {
    std::printf("%s %g\n", name, static_cast<double>(result));
  } else {
    std::printf("%s %s %s\n", name,
                status.code() == nnpool::StatusCode::unsupported ? "unsupported:" : "refused:", status.message());
  }
}

void pool_cells(const char* name, Op op, std::int64_t count, bool with_indices = false) {
  const float cells[] = {3, 4};
  nnpool::Descriptor layer(op, nnpool::Layout::channels_first, {1, 1, count});
  const auto plan = nnpool::make_plan<float>(layer.global());
  nnpool::Status status = plan.status();
  float result = 0;
  std::int64_t index = 0;
  if (plan && with_indices) {
    status = plan->run_with_indices(cells, &result, &index);
  } else if (plan) {
    plan->run(cells, &result);
  }
  report(name, status, result);
}

}  // namespace

int main() {
  pool_cells("max", Op::max, 2);
  pool_cells("min", Op::min, 2);
  pool_cells("indices", Op::max, 2, true);
  pool_cells("average", Op::average, 2);
  pool_cells("average of one", Op::average, 1);
  pool_cells("lp", Op::lp, 2);
  std::printf("row_max %s\n", nnpool::row_max<float>() != nullptr ? "present" : "null");
}
