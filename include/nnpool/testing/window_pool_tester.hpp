// Checks whole layers against the scalar reference, within a GoogleTest test.
#pragma once

// clang-format off
#include "nnpool/detail/base/hide_macros.hpp"
// clang-format on

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "nnpool/plan.hpp"
#include "nnpool/testing/pool_tester.hpp"

namespace nnpool::testing {

// The setters are those of Descriptor. The default is a channels-last max, on floats of either sign. `Out` is T,
// or float.
template <class T, class Out = T>
class WindowPoolTester : public PoolTester<WindowPoolTester<T, Out>, T, Out> {
 public:
  // Pools `input` into `output` as the descriptor says.
  using Kernel = std::function<void(const Descriptor&, const T* input, Out* output)>;

  WindowPoolTester& op(Op value) { return this->set(op_, value); }
  WindowPoolTester& layout(Layout value) { return this->set(layout_, value); }
  // In the layout's order.
  WindowPoolTester& shape(const Dims& input) { return this->set(shape_, input); }

  WindowPoolTester& window(const Window& value) {
    return with([=](Descriptor& to) { to.window(value); });
  }
  WindowPoolTester& global() {
    return with([](Descriptor& to) { to.global(); });
  }
  WindowPoolTester& adaptive(const Dims& size) {
    return with([=](Descriptor& to) { to.adaptive(size); });
  }
  WindowPoolTester& count_padding(bool on = true) {
    return with([=](Descriptor& to) { to.count_padding(on); });
  }
  WindowPoolTester& divisor(std::int64_t value) {
    return with([=](Descriptor& to) { to.divisor(value); });
  }
  WindowPoolTester& lp(double p, bool mean = false) {
    return with([=](Descriptor& to) { to.lp(p, mean); });
  }
  WindowPoolTester& empty_value(double value) {
    return with([=](Descriptor& to) { to.empty_value(value); });
  }
  WindowPoolTester& input_strides(const Dims& strides) {
    return with([=](Descriptor& to) { to.input_strides(strides); });
  }
  WindowPoolTester& output_strides(const Dims& strides) {
    return with([=](Descriptor& to) { to.output_strides(strides); });
  }

  // Plans are run with run_with_indices.
  WindowPoolTester& indices(IndexBase base = IndexBase::plane) {
    indices_ = true;
    return with([=](Descriptor& to) { to.index_base(base); });
  }
  // The same with std::int32_t indices.
  WindowPoolTester& indices32(IndexBase base = IndexBase::plane) {
    this->conditions_.narrow_indices = true;
    return indices(base);
  }
  // Plans are run with run_masked, on masks of this kind.
  WindowPoolTester& mask(Masking kind) { return this->set(this->conditions_.mask, kind); }

  // Tests nnpool's plan on every available instruction set, in one call and then in three ranges.
  void test() const {
    if (indices_ && is_masked()) return this->fail("mask: a masked run gives no indices");
    Conditions conditions = this->conditions_;
    conditions.indices = indices_;
    conditions.pieces = 3;
    this->run(descriptor(), conditions, [](const Layer& layer) {
      std::vector<Subject> plans;
      for (const Isa isa : all_isas) {
        if (isa_available(isa)) plans.push_back(plan_subject<T, Out>(layer.descriptor(), isa));
      }
      return plans;
    });
  }

  void test(const Kernel& kernel, const std::string& name = "under test") const {
    if (indices_) return this->fail("indices: a kernel of this signature gives none");
    if (is_masked()) return this->fail("mask: a kernel of this signature takes none");
    this->run(descriptor(), this->conditions_, [&](const Layer& layer) {
      const auto call = [&](const T* input, Out* output) { kernel(layer.descriptor(), input, output); };
      return std::vector<Subject>{function_subject<T, Out>(name, reference_shape(layer), call)};
    });
  }

 private:
  bool is_masked() const { return this->conditions_.mask != Masking::none; }

  WindowPoolTester& with(const std::function<void(Descriptor&)>& option) {
    options_.push_back(option);
    return *this;
  }

  Descriptor descriptor() const {
    Descriptor result(op_, layout_, shape_);
    for (const auto& option : options_) option(result);
    return result;
  }

  Op op_ = Op::max;
  Layout layout_ = Layout::channels_last;
  Dims shape_;
  std::vector<std::function<void(Descriptor&)>> options_;
  bool indices_ = false;
};

}  // namespace nnpool::testing

#include "nnpool/detail/base/restore_macros.hpp"
