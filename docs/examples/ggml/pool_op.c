#include "pool_op.h"

#include <float.h>
#include <stdio.h>

// ggml calls this on each of its threads.
static void run_part(struct ggml_tensor* output, int thread, int threads, void* plan) {
  const nnpool_range part = nnpool_plan_part(plan, thread, threads);
  const nnpool_status status = nnpool_run(plan, output->src[0]->data, output->data, &part);
  if (status.code != NNPOOL_OK) GGML_ABORT("nnpool: %s", status.message);
}

// ggml's strides count bytes, and nnpool's count elements.
static int64_t stride_of(const struct ggml_tensor* tensor, int axis) {
  return (int64_t)(tensor->nb[axis] / ggml_element_size(tensor));
}

// Completes the descriptor with the tensor's type, and plans it. Returns the output's shape, which is empty on a
// refusal.
static nnpool_dims plan_layer(nnpool_descriptor layer, const struct ggml_tensor* input, nnpool_plan* plan) {
  layer.size = sizeof layer;
  if (input->type == GGML_TYPE_F32) layer.input_type = NNPOOL_TYPE_F32;
  if (input->type == GGML_TYPE_F16) layer.input_type = NNPOOL_TYPE_F16;
  layer.output_type = NNPOOL_TYPE_F32;
  const nnpool_status status = nnpool_make_plan(&layer, NNPOOL_ISA_BEST, plan);
  if (status.code == NNPOOL_OK) return nnpool_plan_output_shape(plan);
  fprintf(stderr, "nnpool: %s\n", status.message);
  return (nnpool_dims){0};
}

struct ggml_tensor* pool_planes(struct ggml_context* context, nnpool_plan* plan, struct ggml_tensor* input,
                                enum ggml_op_pool op, int kernel, int stride, int padding) {
  const bool is_max = op == GGML_OP_POOL_MAX;
  // ggml's average always divides by the whole window, and it gives a value to a window of padding alone.
  const int64_t taps = (int64_t)kernel * kernel;
  const double empty_value = is_max ? -FLT_MAX : 0;
  const nnpool_descriptor layer = {
      .op = is_max ? NNPOOL_OP_MAX : NNPOOL_OP_AVERAGE,
      .layout = NNPOOL_LAYOUT_CHANNELS_FIRST,
      .input_shape = {4, {input->ne[3], input->ne[2], input->ne[1], input->ne[0]}},
      .input_strides = {4, {stride_of(input, 3), stride_of(input, 2), stride_of(input, 1), stride_of(input, 0)}},
      .kernel = {2, {kernel, kernel}},
      .stride = {2, {stride, stride}},
      .pad_begin = {2, {padding, padding}},
      .pad_end = {2, {padding, padding}},
      .divisor = is_max ? NULL : &taps,
      .empty_value = &empty_value,
  };
  const nnpool_dims shape = plan_layer(layer, input, plan);
  if (shape.count == 0) return NULL;
  const int64_t* size = shape.values;
  return ggml_custom_4d(context, GGML_TYPE_F32, size[3], size[2], size[1], size[0], &input, 1, run_part,
                        GGML_N_TASKS_MAX, plan);
}

// A grid of tokens is a channels-last image, so it needs no transposing.
struct ggml_tensor* pool_tokens(struct ggml_context* context, nnpool_plan* plan, struct ggml_tensor* input, int side,
                                int block) {
  GGML_ASSERT(input->ne[1] == (int64_t)side * side && input->ne[3] == 1);
  const nnpool_descriptor layer = {
      .op = NNPOOL_OP_AVERAGE,
      .layout = NNPOOL_LAYOUT_CHANNELS_LAST,
      .input_shape = {4, {input->ne[2], side, side, input->ne[0]}},
      .input_strides = {4, {stride_of(input, 2), side * stride_of(input, 1), stride_of(input, 1), stride_of(input, 0)}},
      .kernel = {2, {block, block}},
      .stride = {2, {block, block}},
  };
  const nnpool_dims shape = plan_layer(layer, input, plan);
  if (shape.count == 0) return NULL;
  const int64_t* size = shape.values;
  return ggml_custom_4d(context, GGML_TYPE_F32, size[3], size[1] * size[2], size[0], 1, &input, 1, run_part,
                        GGML_N_TASKS_MAX, plan);
}
