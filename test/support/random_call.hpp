// Random calls, drawn so that every family of kernels meets its borders, tails and tile edges often.
#pragma once

#include <cstdint>

#include "nnpool/testing/conditions.hpp"
#include "nnpool/testing/layer.hpp"

namespace nnpool::testing {

struct Call {
  Layer layer;
  Conditions conditions;
};

// Operation, layout, shape and window, with the default options. The geometry may be invalid.
// It has an empty value of 0 where it is meant to hold empty windows.
// `budget` bounds the cells that the reference has to visit.
Layer draw_geometry(Random& random, std::int64_t budget);

// Adds options that the type and the geometry allow: divisor, exponent, quantisation and convention.
void draw_options(Random& random, const ElementType& type, Layer& layer);

// Whether run_masked is defined for the layer.
bool takes_mask(const Layer& layer, const ElementType& type);

// The whole call, which depends on the seed and the type alone. Only its geometry can be invalid, and seldom is.
Call draw_call(std::uint64_t seed, const ElementType& type);

// The cells that the reference visits, or the elements of the input if those are more. An upper bound.
double cost_of(const Layer& layer);

// A view of `shape` with gaps on one axis or on all.
Dims draw_strides(Random& random, const Dims& shape, std::size_t element_bytes);

// The data, placement, pieces and clamp of one run.
Conditions draw_conditions(Random& random, const Layer& layer, const ElementType& type, std::uint64_t seed);

}  // namespace nnpool::testing
