// nnpool as a custom operator of ggml.
//
// Each function makes its plan in `plan`, which must outlive the graph. It takes an F32 or F16 tensor, and returns an
// F32 one. If nnpool refuses the layer, it prints the reason and returns NULL.
#ifndef POOL_OP_H
#define POOL_OP_H

#include <ggml.h>
#include <nnpool/nnpool.h>

// As ggml_pool_2d, with a square window. The input's sizes, innermost first, are (width, height, channels, batch).
struct ggml_tensor* pool_planes(struct ggml_context* context, nnpool_plan* plan, struct ggml_tensor* input,
                                enum ggml_op_pool op, int kernel, int stride, int padding);

// Averages square blocks of a square grid of tokens. The input's sizes are (features, side * side, batch).
struct ggml_tensor* pool_tokens(struct ggml_context* context, nnpool_plan* plan, struct ggml_tensor* input, int side,
                                int block);

#endif
