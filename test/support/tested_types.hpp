// The element types that this build holds, and the instruction sets that this CPU runs, as lists to loop over.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "nnpool/testing/element_type.hpp"
#include "nnpool/testing/list_entry.hpp"
#include "nnpool/testing/subject.hpp"

namespace nnpool::testing {

struct TestedType : ElementType {
  Subject (*plan)(const Descriptor&, Isa);
  Status (*validate)(const Descriptor&);
  std::vector<ListEntry> (*entries)(Isa);
  Subject (*plan_to_float)(const Descriptor&, Isa);
  Status (*validate_to_float)(const Descriptor&);

  // The plan whose output has the type that the layer asks for.
  Subject plan_layer(const Layer& layer, Isa isa) const {
    return (layer.float_output ? plan_to_float : plan)(layer.descriptor(), isa);
  }
};

const std::vector<TestedType>& tested_types();

// Throws if the build lacks the type.
const TestedType& tested_type(const std::string& name);

const std::vector<Isa>& available_isas();

// The entries of the type's kernel lists, on every available instruction set.
std::vector<ListEntry> all_entries(const TestedType& type);

inline constexpr std::array kLayouts{Layout::channels_first, Layout::channels_last};
inline constexpr std::array kOps{Op::max, Op::average, Op::sum, Op::lp, Op::min};
inline constexpr std::array kIndexBases{IndexBase::plane, IndexBase::tensor, IndexBase::tensor_column_major,
                                        IndexBase::memory};

}  // namespace nnpool::testing
