#include "support/tested_types.hpp"

#include <cstdint>
#include <stdexcept>

#include "nnpool/nnpool.hpp"

namespace nnpool::testing {
namespace {

template <class T>
TestedType make_type() {
  return {element_type<T>(),
          plan_subject<T>,
          [](const Descriptor& descriptor) { return validate<T>(descriptor); },
          list_entries<T>,
          plan_subject<T, float>,
          [](const Descriptor& descriptor) { return validate<T, float>(descriptor); }};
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

std::vector<ListEntry> all_entries(const TestedType& type) {
  std::vector<ListEntry> entries;
  for (const Isa isa : available_isas()) {
    const std::vector<ListEntry> more = type.entries(isa);
    entries.insert(entries.end(), more.begin(), more.end());
  }
  return entries;
}

const std::vector<Isa>& available_isas() {
  static const std::vector<Isa> isas = [] {
    std::vector<Isa> found;
    for (const Isa isa : all_isas) {
      if (isa_available(isa)) found.push_back(isa);
    }
    return found;
  }();
  return isas;
}

}  // namespace nnpool::testing
