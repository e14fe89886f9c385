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

// A Plan<T> over untyped buffers.
class AnyPlan {
 public:
  virtual ~AnyPlan() = default;
  virtual const Dims& output_shape() const = 0;
  virtual const char* kernel_name() const = 0;
  virtual const char* indices_kernel_name() const = 0;
  virtual void run(const void* input, void* output) const = 0;
  virtual void run_part(const void* input, void* output, int index, int count) const = 0;
  // Throws Refusal.
  virtual void run_with_indices(const void* input, void* output, std::int64_t* indices) const = 0;
};

struct DataType : testing::ElementType {
  // Throws Refusal.
  std::unique_ptr<AnyPlan> (*plan)(const Descriptor&, Isa);
  // Calls make_plan and nothing else, so that it can be timed. Returns whether there was a plan.
  bool (*plan_and_discard)(const Descriptor&);
};

extern const std::array<DataType, 6> kDataTypes;

// Throws std::invalid_argument, listing the names.
const DataType& data_type_named(const std::string& name);

// Those that this CPU and this build have, scalar first.
std::vector<Isa> available_isas();

}  // namespace nnpool::tools
