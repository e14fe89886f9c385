#include "check/check_case.hpp"

#include <cmath>
#include <sstream>

#include "cases/excerpt.hpp"
#include "cases/tensor.hpp"

namespace nnpool::tools {
namespace {

std::string to_text(const Sizes& sizes) {
  std::string text;
  for (const std::int64_t size : sizes) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return excerpt("[" + text + "]");
}

Sizes coordinate_of(std::size_t position, const Sizes& shape) {
  Sizes coordinate(shape.size());
  auto rest = static_cast<std::int64_t>(position);
  for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) coordinate[axis] = rest % shape[axis];
  return coordinate;
}

// Describes the first position at which `matches` is false, and counts the others.
template <class Got, class Want, class Matches>
std::optional<std::string> compare(const char* what, const Got& got, const Want& want, const Sizes& shape,
                                   const Matches& matches) {
  std::ostringstream message;
  message.precision(10);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < want.size(); ++i) {
    if (matches(got[i], want[i]) || wrong++ > 0) continue;
    message << what << to_text(coordinate_of(i, shape)) << " is " << got[i] << ", expected " << want[i];
  }
  if (wrong == 0) return std::nullopt;
  message << " (" << wrong << " of " << want.size() << " differ)";
  return message.str();
}

std::optional<std::string> compare_values(const char* what, const Tensor& output, const Case& test) {
  return compare(what, output, test.output, test.output_shape, [&](double got, double want) {
    if (std::isnan(want)) return std::isnan(got);
    if (got == test.layer.output_type().nearest(want)) return true;
    return std::isfinite(want) &&
           std::fabs(got - want) <= test.absolute_tolerance + test.relative_tolerance * std::fabs(want);
  });
}

// Holds the expected answer with every bit inverted, so that an element left unwritten is a wrong one.
Tensor wrong_output(const Case& test) {
  Tensor output(test.layer.output_type(), test.output);
  for (std::size_t i = 0; i < output.bytes(); ++i) output.data()[i] = ~output.data()[i];
  return output;
}

std::string in_kernel(const std::string& failure, const char* kernel) { return failure + ", in kernel " + kernel; }

template <class Index>
std::optional<std::string> check_indices(const AnyPlan& plan, const Tensor& input, const Case& test, const char* what) {
  const Tensor output = wrong_output(test);
  // An empty window's index is -1, so -2 marks one that is left unwritten.
  std::vector<Index> indices(output.size(), -2);
  plan.run_with_indices(input.data(), output.data(), indices.data());
  auto failure = compare_values("with indices, output", output, test);
  return failure ? failure : compare(what, indices, *test.indices, test.output_shape, std::equal_to<>());
}

std::optional<std::string> check_plan(const AnyPlan& plan, const Case& test) {
  const Sizes shape(plan.output_shape().begin(), plan.output_shape().end());
  if (shape != test.output_shape) {
    return "the output shape is " + to_text(shape) + ", expected " + to_text(test.output_shape);
  }
  const Tensor input(*test.layer.type, test.input);
  const Tensor output = wrong_output(test);
  if (test.layer.mask) {
    plan.run_masked(input.data(), test.layer.mask->data(), output.data(), 0, 1);
    return compare_values("with the mask, output", output, test);
  }
  plan.run(input.data(), output.data());
  if (auto failure = compare_values("output", output, test)) return in_kernel(*failure, plan.kernel_name());
  if (!test.indices) return std::nullopt;

  auto failure = check_indices<std::int64_t>(plan, input, test, "indices");
  if (!failure) failure = check_indices<std::int32_t>(plan, input, test, "32-bit indices");
  if (!failure) return std::nullopt;
  return in_kernel(*failure, plan.indices_kernel_name());
}

}  // namespace

std::optional<std::string> check_case(const Case& test, Isa isa) {
  try {
    const auto plan = test.layer.plan(isa);
    if (test.layer.mask) plan->check_masks();
    if (test.must_be_refused) return "accepted, but must be refused";
    return check_plan(*plan, test);
  } catch (const Refusal& refusal) {
    if (test.must_be_refused) return std::nullopt;
    return std::string("refused: ") + refusal.what();
  }
}

}  // namespace nnpool::tools
