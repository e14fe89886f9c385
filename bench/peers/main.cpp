// nnpool-peers: times nnpool beside XNNPACK, oneDNN, ONNX Runtime and a memory floor, and prints CSV for
// tools/report_peers.py. One thread, batch 1, a warm cache, and set-up left out.

#include <CLI/CLI.hpp>
#include <iostream>
#include <nnpool/nnpool.hpp>

#include "contenders.hpp"
#include "race.hpp"

int main(int argc, char** argv) try {
  CLI::App app("Times nnpool beside its peers, and prints CSV.");
  std::string filter;
  int passes = 5;
  app.add_option("--filter", filter, "A regular expression over names such as resnet50_stem/u8/last");
  app.add_option("--passes", passes, "How often to go through the layers")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  if (!nnpool::isa_available(nnpool::Isa::avx2)) throw std::runtime_error("the comparison needs a CPU with AVX2");
  const auto layers = nnpool::peers::layers_with_peers(filter);

  std::cout << "# oneDNN: " << nnpool::peers::onednn_version() << '\n'
            << "# ONNX Runtime: " << nnpool::peers::onnxruntime_version() << '\n'
            << "# The floor's vectors: " << nnpool::bench::widest_vector_bytes() << " bytes\n"
            << "# Passes: " << passes << '\n'
            << nnpool::peers::kColumns << '\n';
  for (int pass = 1; pass <= passes; ++pass) {
    std::cerr << "pass " << pass << " of " << passes << '\n';
    for (const auto& layer : layers) nnpool::peers::race(layer, std::cout);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "nnpool-peers: " << error.what() << '\n';
  return 1;
}
