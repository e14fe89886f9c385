// The parts of the module nnpool._native. The stubs in nnpool/ repeat their signatures.
#pragma once

#include <nanobind/nanobind.h>

namespace nnpool::python {

void define_pool(nanobind::module_& module);
void define_unpool(nanobind::module_& module);
void define_fixed_point(nanobind::module_& module);

}  // namespace nnpool::python
