// The settings that all the pooling testers have, and their loop. Use one of the classes that derive from this.
#pragma once

// clang-format off
#include "nnpool/detail/base/hide_macros.hpp"
// clang-format on

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "nnpool/plan.hpp"
#include "nnpool/testing/trial.hpp"

namespace nnpool::testing {

template <class Tester, class T, class Out = T>
class PoolTester {
 public:
  // The clamp lies at these many 255ths of the range of the reference's results. 0 and 255 leave an end open.
  Tester& qmin(int value) { return set(conditions_.qmin, value); }
  Tester& qmax(int value) { return set(conditions_.qmax, value); }

  // Each iteration draws new data from the next seed, and runs with the guard pages before and then after the buffers.
  Tester& iterations(int count) { return set(iterations_, count); }
  Tester& seed(std::uint64_t first) { return set(conditions_.seed, first); }
  Tester& data(Data kind) { return set(conditions_.data, kind); }

  Tester& quantization(Quantization input, Quantization output) { return set(quantization_, {{input, output}}); }
  Tester& convention(Convention rounding) { return set(convention_, rounding); }

 protected:
  // The code under test for a layer, whose clamp is known only once the data is.
  using Subjects = std::function<std::vector<Subject>(const Layer&)>;

  template <class Field>
  Tester& set(Field& field, const Field& value) {
    field = value;
    return static_cast<Tester&>(*this);
  }

  static void fail(const std::string& fault) { ADD_FAILURE() << fault; }

  // Adds one failure to the current test at the first fault, and stops.
  void run(Descriptor descriptor, Conditions conditions, const Subjects& subjects) const {
    if (iterations_ < 1) return fail("iterations: nothing would be tested");
    if (conditions.qmin < 0 || conditions.qmin > conditions.qmax || conditions.qmax > 255) {
      return fail("qmin and qmax: they must be in order, from 0 to 255");
    }
    descriptor.convention(convention_);
    if (quantization_) descriptor.quantization(quantization_->front(), quantization_->back());
    const Status status = validate<T, Out>(descriptor);
    if (!status) return fail(status.message());
    Layer layer = layer_of(descriptor);
    layer.float_output = !std::is_same_v<T, Out>;
    if (layer.input_shape().elements() == 0) return fail("the tensor is empty, so nothing would be tested");

    for (int iteration = 0; iteration < iterations_; ++iteration, ++conditions.seed) {
      for (const Guard guard : {Guard::before, Guard::after}) {
        conditions.input.guard = conditions.output.guard = guard;
        Trial trial(layer, element_type<T>(), conditions);
        for (const Subject& subject : subjects(trial.layer())) {
          const std::string fault = trial.check(subject);
          if (!fault.empty()) return fail(fault);
        }
      }
    }
  }

  Conditions conditions_;
  Convention convention_ = Convention::exact;

 private:
  int iterations_ = 3;
  std::optional<std::array<Quantization, 2>> quantization_;  // the input's and the output's
};

}  // namespace nnpool::testing

#include "nnpool/detail/base/restore_macros.hpp"
