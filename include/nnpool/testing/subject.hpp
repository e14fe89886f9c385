// The code under test, with its element type erased: a plan, a microkernel, or a user's own function.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "nnpool/plan.hpp"

namespace nnpool::testing {

struct Subject {
  Status status;  // of making it; the rest is meaningful only if this is ok
  std::string kernel;
  std::optional<Isa> isa;  // known for plans only
  Dims output_shape;
  std::int64_t work_items = 1;
  // `indices` is null unless they are wanted, and `range` is null for the whole output.
  std::function<void(const void* input, void* output, std::int64_t* indices, const Range* range)> run;
  std::string indices_kernel{};
  // Only a plan has these two.
  std::function<void(const void* input, void* output, std::int32_t* indices, const Range* range)> run_narrow{};
  std::function<void(const void* input, const std::uint8_t* mask, void* output, const Range* range)> run_masked{};

  const std::string& kernel_of(bool with_indices) const { return with_indices ? indices_kernel : kernel; }
};

// A run that is refused writes nothing, which the comparison of the outputs then reports.
template <class In, class Out = In>
Subject plan_subject(const Descriptor& descriptor, Isa isa) {
  const auto made = make_plan<In, Out>(descriptor, isa);
  if (!made) return {made.status(), "none", isa, {}, 0, {}};
  const auto run = [plan = *made](const void* from, void* to, auto* indices, const Range* range) {
    const auto* const input = static_cast<const In*>(from);
    auto* const output = static_cast<Out*>(to);
    if (indices != nullptr) {
      static_cast<void>(range != nullptr ? plan.run_with_indices(input, output, indices, *range)
                                         : plan.run_with_indices(input, output, indices));
    } else if (range != nullptr) {
      plan.run(input, output, *range);
    } else {
      plan.run(input, output);
    }
  };
  const auto run_masked = [plan = *made](const void* from, const std::uint8_t* mask, void* to, const Range* range) {
    const auto* const input = static_cast<const In*>(from);
    auto* const output = static_cast<Out*>(to);
    static_cast<void>(range != nullptr ? plan.run_masked(input, mask, output, *range)
                                       : plan.run_masked(input, mask, output));
  };
  return {made.status(),
          made->kernel_name(),
          made->isa(),
          made->output_shape(),
          made->work_items(),
          run,
          made->indices_kernel_name(),
          run,
          run_masked};
}

// Any code that fills the whole output.
template <class In, class Out = In, class Function>
Subject function_subject(const std::string& name, const Dims& output_shape, Function function) {
  const auto run = [function](const void* input, void* output, std::int64_t* /*indices*/, const Range* /*range*/) {
    function(static_cast<const In*>(input), static_cast<Out*>(output));
  };
  return {Status(), name, std::nullopt, output_shape, 1, run, name};
}

}  // namespace nnpool::testing
