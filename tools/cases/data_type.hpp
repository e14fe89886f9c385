// The element types, and plans for them, chosen at run time. This keeps the tools free of templates.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <nnpool/descriptor.hpp>
#include <nnpool/isa.hpp>
#include <nnpool/testing/element_type.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace nnpool::tools {

// Carries the message of a Status that is not ok.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A Plan over untyped buffers.
class AnyPlan {
 public:
  virtual ~AnyPlan() = default;
  virtual const Dims& output_shape() const = 0;
  virtual const char* kernel_name() const = 0;
  virtual const char* indices_kernel_name() const = 0;
  virtual void run(const void* input, void* output) const = 0;
  virtual void run_part(const void* input, void* output, int index, int count) const = 0;
  // These throw Refusal.
  virtual void run_with_indices(const void* input, void* output, std::int64_t* indices) const = 0;
  virtual void run_with_indices(const void* input, void* output, std::int32_t* indices) const = 0;
  virtual void run_masked(const void* input, const std::uint8_t* mask, void* output, int index, int count) const = 0;

  // Throws Refusal unless the plan takes a mask. It runs an empty part, which touches no buffer.
  void check_masks() const {
    const std::uint8_t unread = 0;
    run_masked(nullptr, &unread, nullptr, 0, 0);
  }
};

struct DataType : testing::ElementType {
  // These throw Refusal.
  std::unique_ptr<AnyPlan> (*plan)(const Descriptor&, Isa);
  std::unique_ptr<AnyPlan> (*plan_to_float)(const Descriptor&, Isa);
  // Calls make_plan and nothing else, so that it can be timed. Returns whether there was a plan.
  bool (*plan_and_discard)(const Descriptor&);
  bool (*plan_to_float_and_discard)(const Descriptor&);
};

extern const std::array<DataType, 6> kDataTypes;

// Throws std::invalid_argument, listing the names.
const DataType& data_type_named(const std::string& name);

// Those that this CPU and this build have, scalar first.
std::vector<Isa> available_isas();

}  // namespace nnpool::tools
