// What a CMSIS-NN call must do, in plain loops and 64-bit arithmetic. It shares no code with nnpool.
#pragma once

#include <cstdint>

#include "calls.hpp"

enum class Pooling { average, max };

bool is_acceptable(const Arguments& arguments, std::int64_t element_bytes);

/// The output at `place` in the dense tensor. T is std::int8_t or std::int16_t, and the arguments are acceptable.
template <class T>
T expected_output(Pooling pooling, const Arguments& arguments, const T* input, std::uint32_t place);
