#include "cases/layer_file.hpp"

#include <algorithm>
#include <sstream>

#include "cases/case_reader.hpp"

namespace nnpool::tools {
namespace {

// Why the layer cannot be timed; empty if it can.
std::string obstacle(const Layer& layer) {
  try {
    const auto plan = layer.plan(Isa::scalar);
    if (layer.mask) plan->check_masks();
    if (std::max(to_dims(layer.shape).elements(), plan->output_shape().elements()) <= kLargestTensor) return "";
    return "a tensor is over the limit of " + std::to_string(kLargestTensor) + " elements";
  } catch (const Refusal& refusal) {
    return std::string("refused: ") + refusal.what();
  }
}

}  // namespace

std::vector<Layer> read_layers(std::istream& stream, const std::string& name) {
  CaseReader reader(stream, name, Data::optional);
  std::vector<Layer> layers;
  while (const std::optional<Case> line = reader.next()) {
    if (line->must_be_refused) continue;
    const std::string cause = obstacle(line->layer);
    if (!cause.empty()) throw std::invalid_argument(reader.location() + ": " + cause);
    layers.push_back(line->layer);
  }
  if (layers.empty()) throw std::invalid_argument(reader.location() + ": the file holds only refusals");
  return layers;
}

std::vector<Layer> built_in_layers() {
  std::istringstream text(
#include "built_in_layers.inc"
  );
  return read_layers(text, "bench/layers.jsonl");
}

std::vector<Layer> in_every_form(const Layer& layer) {
  std::vector<Layer> forms;
  for (const DataType& type : kDataTypes) {
    for (const Layout layout : {Layout::channels_last, Layout::channels_first}) {
      Layer form = layer.as(type, layout);
      if (obstacle(form).empty()) forms.push_back(std::move(form));
    }
  }
  return forms;
}

}  // namespace nnpool::tools
