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

  const std::string& kernel_of(bool with_indices) const { return with_indices ? indices_kernel : kernel; }
};

template <class T>
Subject plan_subject(const Descriptor& descriptor, Isa isa) {
  const auto made = make_plan<T>(descriptor, isa);
  if (!made) return {made.status(), "none", isa, {}, 0, {}};
  const auto run = [plan = *made](const void* from, void* to, std::int64_t* indices, const Range* range) {
    const auto* const input = static_cast<const T*>(from);
    auto* const output = static_cast<T*>(to);
    if (indices != nullptr) {
      // A refusal writes nothing, which the comparison of the outputs then reports.
      static_cast<void>(range != nullptr ? plan.run_with_indices(input, output, indices, *range)
                                         : plan.run_with_indices(input, output, indices));
    } else if (range != nullptr) {
      plan.run(input, output, *range);
    } else {
      plan.run(input, output);
    }
  };
  return {made.status(), made->kernel_name(),        made->isa(), made->output_shape(), made->work_items(),
          run,           made->indices_kernel_name()};
}

// Any code that fills the whole output.
template <class T, class Function>
Subject function_subject(const std::string& name, const Dims& output_shape, Function function) {
  const auto run = [function](const void* input, void* output, std::int64_t* /*indices*/, const Range* /*range*/) {
    function(static_cast<const T*>(input), static_cast<T*>(output));
  };
  return {Status(), name, std::nullopt, output_shape, 1, run, name};
}

}  // namespace nnpool::testing
