#pragma once

#include <nnpool/nnpool.h>

#include <nnpool/descriptor.hpp>
#include <nnpool/status.hpp>

namespace nnpool::c {

/// Sets `layer` from a caller's struct. This refuses only what a Descriptor cannot hold, and leaves the rest to
/// validation.
Status read_descriptor(const nnpool_descriptor* from, Descriptor& layer) noexcept;

}  // namespace nnpool::c
