#include "module.hpp"

#include <nnpool/nnpool.h>

NB_MODULE(_native, module) {
  module.attr("version") = nnpool_version();
  module.def(
      "best_isa", [] { return nnpool_isa_name(nnpool_best_isa()); },
      "The instruction set that nnpool runs on this CPU, such as 'avx2'.");
  nnpool::python::define_pool(module);
  nnpool::python::define_unpool(module);
  nnpool::python::define_fixed_point(module);
}
