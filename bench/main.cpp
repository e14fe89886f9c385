// nnpool-bench: Google Benchmark over real networks' pooling layers, or over a user's own.

#include <benchmark/benchmark.h>

#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>
#include <string>

#include "cases/layer_file.hpp"
#include "registration.hpp"

namespace {

constexpr int kBadInput = 2;

void print_help() {
  std::cout << "nnpool-bench [--layers FILE] [Google Benchmark's options]\n"
               "  --layers FILE  Time the layers of a case file, with or without its data, and nothing else.\n\n";
  benchmark::PrintDefaultHelp();
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv, print_help);
  CLI::App app;
  app.set_help_flag();
  std::string path;
  const CLI::Option* own_layers = app.add_option("--layers", path);
  app.parse(argc, argv);

  if (*own_layers) {
    std::ifstream file(path, std::ios::binary);
    benchmark::ClearRegisteredBenchmarks();
    nnpool::bench::register_layers(nnpool::tools::read_layers(file, path));
  } else {
    nnpool::bench::register_layers(nnpool::tools::built_in_layers());
    nnpool::bench::register_microkernels();
  }
  const std::size_t rows = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return rows > 0 ? 0 : kBadInput;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return kBadInput;
}
