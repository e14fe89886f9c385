// The drivers of the families in lists/core.hpp. CMake gives them an object of their own.
#pragma once

#include "nnpool/detail/kernels/across_channels/stream_driver.hpp"
#include "nnpool/detail/kernels/across_channels/tap_list_driver.hpp"
#include "nnpool/detail/kernels/along_rows/long_run_driver.hpp"
#include "nnpool/detail/kernels/any_layout/direct_driver.hpp"
