// All of pooling: describe a layer, make a plan, run it.
#pragma once

#include "nnpool/descriptor.hpp"
#include "nnpool/dims.hpp"
#include "nnpool/float16.hpp"
#include "nnpool/isa.hpp"
#include "nnpool/plan.hpp"
#include "nnpool/status.hpp"
#include "nnpool/unpool.hpp"
#include "nnpool/version.hpp"
