// oneDNN's pooling primitive, and for global layers its reduction primitive too.

#include <omp.h>

#include <cstring>
#include <iostream>
#include <oneapi/dnnl/dnnl.hpp>

#include "contenders.hpp"

namespace nnpool::peers {
namespace {

using dnnl::algorithm;
using dnnl::memory;

const dnnl::engine& cpu_engine() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

memory::desc describe(const Problem& problem, const Sizes& spatial) {
  using Tag = memory::format_tag;
  constexpr Tag kTags[2][3] = {{Tag::ncw, Tag::nchw, Tag::ncdhw}, {Tag::nwc, Tag::nhwc, Tag::ndhwc}};
  constexpr memory::data_type kTypes[] = {memory::data_type::f32, memory::data_type::u8, memory::data_type::s8};
  return {problem.shape(spatial, false), kTypes[static_cast<int>(problem.type)],
          kTags[problem.channels_last ? 1 : 0][spatial.size() - 1]};
}

dnnl::primitive pooling(const Problem& problem) {
  const algorithm average =
      problem.count_padding ? algorithm::pooling_avg_include_padding : algorithm::pooling_avg_exclude_padding;
  return dnnl::pooling_forward(dnnl::pooling_forward::primitive_desc(
      cpu_engine(), dnnl::prop_kind::forward_inference, problem.op == Op::max ? algorithm::pooling_max : average,
      describe(problem, problem.input_size), describe(problem, problem.output_size), problem.stride, problem.kernel,
      Sizes(problem.kernel.size(), 0), problem.pad_begin, problem.pad_end_for_floor));
}

dnnl::primitive reduction(const Problem& problem) {
  const algorithm kind = problem.op == Op::max  ? algorithm::reduction_max
                         : problem.op == Op::lp ? algorithm::reduction_norm_lp_sum
                                                : algorithm::reduction_mean;
  return dnnl::reduction(dnnl::reduction::primitive_desc(cpu_engine(), kind, describe(problem, problem.input_size),
                                                         describe(problem, problem.output_size), 2, 0));
}

struct Step {
  dnnl::primitive primitive;
  memory from, to;
};

memory input_of(const Problem& problem) {
  return {describe(problem, problem.input_size), cpu_engine(), const_cast<void*>(problem.input)};
}

memory output_of(const Problem& problem) {
  return {describe(problem, problem.output_size), cpu_engine(), problem.output};
}

std::vector<Step> by_pooling(const Problem& problem) {
  return {{pooling(problem), input_of(problem), output_of(problem)}};
}

std::vector<Step> by_reduction(const Problem& problem) {
  return {{reduction(problem), input_of(problem), output_of(problem)}};
}

std::vector<Step> between_transposes(const Problem& problem) {
  const Problem last = problem.as_channels_last();
  const memory before(describe(last, last.input_size), cpu_engine());
  const memory after(describe(last, last.output_size), cpu_engine());
  // The first touch of a page is slow, and must not count as the route's first time.
  for (const memory& buffer : {before, after}) std::memset(buffer.get_data_handle(), 0, buffer.get_desc().get_size());
  const auto transpose = [](const memory& from, const memory& to) { return Step{dnnl::reorder(from, to), from, to}; };
  return {transpose(input_of(problem), before), {pooling(last), before, after}, transpose(after, output_of(problem))};
}

// Runs through the C entry point, because the C++ one builds a hash map on every call.
std::function<void()> runner(const std::vector<Step>& steps) {
  return [steps, stream = dnnl::stream(cpu_engine())] {
    for (const Step& step : steps) {
      const dnnl_exec_arg_t arguments[] = {{DNNL_ARG_SRC, step.from.get()}, {DNNL_ARG_DST, step.to.get()}};
      dnnl::error::wrap_c_api(dnnl_primitive_execute(step.primitive.get(), stream.get(), 2, arguments),
                              "oneDNN failed");
    }
  };
}

}  // namespace

void enter_onednn(const Problem& problem, std::vector<Entry>& entries) {
  if (!problem.has_window) return;
  omp_set_num_threads(1);
  const auto enter = [&](Entry::Role role, const char* method, const Problem& posed, auto route) {
    const std::string library = std::string("oneDNN") + (route == between_transposes ? kTransposed : "");
    try {
      entries.push_back({role, library, method, runner(route(posed))});
    } catch (const dnnl::error& error) {
      std::cerr << library << " refused a layer: " << error.what() << '\n';
    }
  };
  if (problem.global) enter(Entry::Role::peer, "reduction", problem, by_reduction);
  if (problem.op == Op::lp) return;
  enter(Entry::Role::peer, "pooling", problem, by_pooling);
  enter(Entry::Role::overhead, "", problem.emptied(), by_pooling);
  if (problem.channels_last) return;
  enter(Entry::Role::peer, "pooling", problem, between_transposes);
  enter(Entry::Role::overhead, "", problem.emptied(), between_transposes);
}

std::string onednn_version() {
  const dnnl::version_t& version = *dnnl::version();
  return std::to_string(version.major) + "." + std::to_string(version.minor) + "." + std::to_string(version.patch);
}

}  // namespace nnpool::peers
