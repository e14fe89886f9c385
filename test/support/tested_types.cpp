#include "support/tested_types.hpp"

#include <cstdint>
#include <stdexcept>

#include "nnpool/nnpool.hpp"

namespace nnpool::testing {
namespace {

template <class T>
std::vector<std::string> kernel_names(Isa isa) {
  std::vector<std::string> names;
  for (const detail::Operation operation : detail::all_operations) {
    const detail::KernelTable* const table = detail::kernel_table<T>(isa, operation);
    if (table == nullptr || operation == detail::Operation::indices) continue;
    for (std::size_t i = 0; i < table->count; ++i) names.emplace_back(table->kernels[i].name);
  }
  return names;
}

template <class T>
TestedType make_type() {
  return {element_type<T>(), plan_subject<T>, [](const Descriptor& descriptor) { return validate<T>(descriptor); },
          kernel_names<T>};
}

template <class... Types>
std::vector<TestedType> make_types() {
  return {make_type<Types>()...};
}

}  // namespace

const std::vector<TestedType>& tested_types() {
  static const std::vector<TestedType> types = make_types<NNPOOL_TESTED_TYPES>();
  return types;
}

const TestedType& tested_type(const std::string& name) {
  for (const TestedType& type : tested_types()) {
    if (name == type.name) return type;
  }
  throw std::invalid_argument("NNPOOL_TYPES leaves out " + name);
}

const std::vector<Isa>& available_isas() {
  static const std::vector<Isa> isas = [] {
    std::vector<Isa> found;
    for (const Isa isa : {Isa::scalar, Isa::sse2, Isa::avx2, Isa::neon}) {
      if (isa_available(isa)) found.push_back(isa);
    }
    return found;
  }();
  return isas;
}

}  // namespace nnpool::testing
