// Every driver, for the scalar source file of nnpool::dispatch, which defines NNPOOL_DEFINE_DRIVERS.
#pragma once

#include "nnpool/detail/dispatch/core_drivers.hpp"
#include "nnpool/detail/kernels/across_channels/column_ring_driver.hpp"
#include "nnpool/detail/kernels/across_channels/in_order_driver.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_driver.hpp"
#include "nnpool/detail/kernels/across_channels/separable_driver.hpp"
#include "nnpool/detail/kernels/across_channels/stream_choice.hpp"
#include "nnpool/detail/kernels/across_channels/tap_list_choice.hpp"
#include "nnpool/detail/kernels/along_rows/lines_direct_driver.hpp"
#include "nnpool/detail/kernels/along_rows/long_run_choice.hpp"
#include "nnpool/detail/kernels/along_rows/running_sums_driver.hpp"
#include "nnpool/detail/kernels/along_rows/short_rows_driver.hpp"
#include "nnpool/detail/kernels/along_rows/strip_driver.hpp"
#include "nnpool/detail/kernels/any_layout/general_driver.hpp"
#include "nnpool/detail/kernels/one_lane/grid_driver.hpp"
