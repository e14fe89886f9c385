// Whole layers: running a plan, with indices or a mask, on threads, and making the plan.

#include <benchmark/benchmark.h>

#include <nnpool/nnpool.hpp>
#include <string>

#include "cases/layer_file.hpp"
#include "cases/tensor.hpp"
#include "registration.hpp"

namespace nnpool::bench {
namespace {

using tools::AnyPlan;
using tools::Layer;
using tools::Tensor;

// Times `call(plan, input, output)`. The bytes counted are one read of the input and one write of each output.
template <class Call>
void time_layer(benchmark::State& state, const Layer& layer, Isa isa, std::size_t index_bytes, const Call& call) {
  const auto plan = layer.plan(isa);
  const Tensor input = Tensor::random(*layer.type, tools::to_dims(layer.shape).elements());
  const Tensor output(layer.output_type(), plan->output_shape().elements());
  call(*plan, input, output);
  for ([[maybe_unused]] auto iteration : state) {
    call(*plan, input, output);
    benchmark::ClobberMemory();
  }
  const std::size_t bytes = input.bytes() + output.bytes() + output.size() * index_bytes;
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(bytes));
  state.SetLabel(layer.mask ? "masked" : index_bytes == 0 ? plan->kernel_name() : plan->indices_kernel_name());
}

void time_masked(benchmark::State& state, const Layer& layer, Isa isa) {
  time_layer(state, layer, isa, 0, [&](const AnyPlan& plan, const Tensor& input, const Tensor& output) {
    plan.run_masked(input.data(), layer.mask->data(), output.data(), 0, 1);
  });
}

void time_run(benchmark::State& state, const Layer& layer, Isa isa) {
  time_layer(state, layer, isa, 0, [](const AnyPlan& plan, const Tensor& input, const Tensor& output) {
    plan.run(input.data(), output.data());
  });
}

template <class Index>
void time_indices(benchmark::State& state, const Layer& layer, Isa isa) {
  std::vector<Index> indices(static_cast<std::size_t>(output_shape(layer.descriptor())->elements()));
  time_layer(state, layer, isa, sizeof indices[0], [&](const AnyPlan& plan, const Tensor& input, const Tensor& output) {
    plan.run_with_indices(input.data(), output.data(), indices.data());
  });
}

#ifdef _OPENMP
void time_threads(benchmark::State& state, const Layer& layer, int threads) {
  time_layer(state, layer, best_isa(), 0, [threads](const AnyPlan& plan, const Tensor& input, const Tensor& output) {
#pragma omp parallel for num_threads(threads) schedule(static)
    for (int part = 0; part < threads; ++part) plan.run_part(input.data(), output.data(), part, threads);
  });
}
#endif

void time_planning(benchmark::State& state, const Layer& layer) {
  const Descriptor descriptor = layer.descriptor();
  const auto make = layer.float_output ? layer.type->plan_to_float_and_discard : layer.type->plan_and_discard;
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(make(descriptor));
}

template <class... Arguments>
void add_row(const std::string& name, const Arguments&... arguments) {
  benchmark::RegisterBenchmark(name.c_str(), arguments...)->Unit(benchmark::kMicrosecond)->UseRealTime();
}

}  // namespace

void register_layers(const std::vector<Layer>& layers) {
  for (const Layer& written : layers) {
    for (const Layer& form : tools::in_every_form(written)) {
      // Only the masked row has the mask, so that the others show what it costs.
      Layer layer = form;
      layer.mask.reset();
      for (const Isa isa : tools::available_isas()) {
        const std::string name = layer.label() + "/" + isa_name(isa);
        add_row("run/" + name, time_run, layer, isa);
        if (form.mask) add_row("masked/" + name, time_masked, form, isa);
        if (layer.op != Op::max && layer.op != Op::min) continue;
        add_row("indices/" + name, time_indices<std::int64_t>, layer, isa);
        if (isa == best_isa()) add_row("indices32/" + name, time_indices<std::int32_t>, layer, isa);
      }
      const std::string name = layer.label() + "/" + isa_name(best_isa());
#ifdef _OPENMP
      for (const int threads : {1, 2}) {
        add_row("threads/" + name + "/" + std::to_string(threads), time_threads, layer, threads);
      }
#endif
      add_row("plan/" + name, time_planning, layer);
    }
  }
}

}  // namespace nnpool::bench
