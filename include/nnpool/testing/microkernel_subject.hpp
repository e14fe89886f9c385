// What the testers of microkernels share.
#pragma once

#include <string>
#include <vector>

#include "nnpool/microkernels.hpp"
#include "nnpool/testing/reference_geometry.hpp"
#include "nnpool/testing/subject.hpp"

namespace nnpool::testing {

inline KernelOptions kernel_options(const Layer& layer) {
  KernelOptions options;
  if (layer.is_quantized()) options.quantization(layer.input_quantization, layer.output_quantization);
  return options.clamp(layer.clamp_min, layer.clamp_max)
      .convention(layer.convention)
      .count_padding(layer.count_padding);
}

// `call(input, output, params)` as a subject, which carries the refusal if the parameters were refused.
template <class T, class Params, class Call>
std::vector<Subject> microkernel_subject(const std::string& name, const Layer& layer, const Result<Params>& params,
                                         const Call& call) {
  Subject subject = function_subject<T>(name, reference_shape(layer),
                                        [params, call](const T* input, T* output) { call(input, output, *params); });
  subject.status = params.status();
  return {subject};
}

}  // namespace nnpool::testing
