// The entries of the kernel lists with their witnesses as layers, for nnpool's own tests and benchmarks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "nnpool/plan.hpp"
#include "nnpool/testing/layer.hpp"
#include "nnpool/testing/subject.hpp"

namespace nnpool::testing {

struct ListEntry {
  std::string name;
  Isa isa;
  bool has_indices;  // whether its list is that of run_with_indices
  Layer witness;
  detail::ElementType type;
  const detail::KernelTable* table;
  const detail::Kernel* kernel;
};

inline Axis witness_axis(const detail::Witness& witness, std::int64_t size, std::int64_t kernel) {
  using Windows = detail::Witness::Windows;
  if (witness.windows == Windows::global) return {size};
  if (witness.windows == Windows::bins) return {size, 1, 1, 0, 0, 1, kernel};
  const std::int64_t padding = witness.windows == Windows::same ? kernel / 2 * witness.dilation : 0;
  return {size, kernel, witness.stride, padding, padding, witness.dilation};
}

inline Layer witness_layer(const detail::Witness& witness, detail::Operation operation) {
  using Variant = detail::Witness::Variant;
  using Windows = detail::Witness::Windows;
  Layer layer;
  if (operation == detail::Operation::sum) layer.op = Op::average;
  if (operation == detail::Operation::norm) layer.op = Op::lp;
  if (operation == detail::Operation::min) layer.op = Op::min;
  layer.float_output = operation == detail::Operation::float_output;
  if (layer.float_output) layer.op = witness.variant == Variant::usual ? Op::average : Op::lp;
  if (witness.windows == Windows::global) layer.mode = Mode::global;
  if (witness.windows == Windows::bins) layer.mode = Mode::adaptive;
  layer.layout = witness.channels_last ? Layout::channels_last : Layout::channels_first;
  layer.batch = witness.batch;
  layer.channels = witness.channels;
  if (witness.depth > 1) layer.axes.push_back(witness_axis(witness, witness.depth, witness.kernel_z));
  layer.axes.push_back(witness_axis(witness, witness.height, witness.kernel_y));
  layer.axes.push_back(witness_axis(witness, witness.width, witness.kernel_x));
  // The mean of the powers keeps an integer norm from saturating, which would hide a wrong sum.
  layer.lp_mean = layer.op == Op::lp;
  switch (witness.variant) {
    case Variant::usual:
    case Variant::l2:
      break;
    case Variant::l1:
      layer.p = 1;
      break;
    case Variant::cubes:
      layer.p = 3;
      break;
    case Variant::whole_powers:
      layer.p = 6;
      break;
    case Variant::any_powers:
      layer.p = 2.5;
      break;
    case Variant::rescaled:
      layer.output_quantization.scale = 1.25F;
      break;
    case Variant::onnxruntime:
      layer.convention = Convention::onnxruntime;
      break;
  }
  return layer;
}

// Every entry of every operation that is built, in the lists' order. There are none for an absent instruction set.
template <class T>
std::vector<ListEntry> list_entries(Isa isa) {
  std::vector<ListEntry> entries;
  for (const detail::Operation operation : detail::all_operations) {
    const bool to_float = operation == detail::Operation::float_output;
    const detail::KernelTable* const table =
        to_float ? detail::kernel_table<T, float>(isa, operation) : detail::kernel_table<T>(isa, operation);
    for (std::size_t place = 0; table != nullptr && place < table->count; ++place) {
      const detail::Kernel& kernel = table->kernels[place];
      entries.push_back({kernel.name, isa, operation == detail::Operation::indices,
                         witness_layer(kernel.witness, operation),
                         to_float ? detail::element_pair<T, float>() : detail::element_of<T>(), table, &kernel});
    }
  }
  return entries;
}

// The entry's witness, run by the first entry that accepts it among those from `first` on in `table`.
inline std::optional<Subject> witness_subject(const ListEntry& entry, const detail::KernelTable& table,
                                              const detail::Kernel* first) {
  detail::Schedule schedule{};
  Dims shape;
  const Descriptor descriptor = entry.witness.descriptor();
  const Status status = detail::prepare(descriptor.fields(), entry.type, schedule.layer, shape);
  if (!status) return Subject{status, "none", entry.isa, {}, 0, {}};
  detail::lay_out_outputs(schedule, descriptor.fields(), entry.type);
  const detail::Kernel* const end = table.kernels + table.count;
  while (first != end && !first->accepts(schedule.layer.problem)) ++first;
  if (first == end) return std::nullopt;
  // With no table for indices, this kernel serves those too.
  schedule.table = &table;
  schedule.kernel = first;
  detail::divide_work(schedule);
  const auto run = [schedule](const void* input, void* output, std::int64_t* indices, const Range* range) {
    const Range items = range != nullptr ? *range : Range{0, schedule.items};
    detail::run_items(schedule, {input, output, indices}, items.begin, items.end);
  };
  return Subject{status, first->name, entry.isa, shape, schedule.items, run, first->name};
}

// What would run the witness if the entry were deleted. The last entries of a list have no successor, and that of a
// twin is the narrower set's choice.
inline std::optional<Subject> successor_subject(const ListEntry& entry) {
  const detail::KernelTable& table = *entry.table;
  if (table.holds_twins) return witness_subject(entry, table.narrower(), table.narrower().kernels);
  return witness_subject(entry, table, entry.kernel + 1);
}

}  // namespace nnpool::testing
