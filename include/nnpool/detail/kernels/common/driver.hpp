// What every driver shares.
//
// A kernel has two halves. Its loops know the element type and the instruction set, and take only simple shapes. Its
// driver knows neither: it cuts a box of outputs into those shapes, and calls the loops through a struct of pointers.
// So nnpool::dispatch compiles each driver once, for all its kernels. Loops and drivers return true if a NaN may have
// been lost.
//
// A family's `_driver.hpp` opens with the structs and declarations that its loops need. The definitions follow, under
// NNPOOL_DEFINE_DRIVERS. With the headers alone they are inline, and every file has them. With nnpool::dispatch,
// dispatch/isa_source.hpp defines the macro, so that exactly one object has each.
#pragma once

#include "nnpool/detail/base/compiler.hpp"
#include "nnpool/detail/base/problem.hpp"

#ifndef NNPOOL_ISA_SOURCE
#define NNPOOL_DEFINE_DRIVERS
#endif

namespace nnpool::detail {

/// A loop that reduces one piece of a job.
template <class Piece>
using Visit = bool (*)(const Problem&, const Job&, const Piece&);

}  // namespace nnpool::detail
