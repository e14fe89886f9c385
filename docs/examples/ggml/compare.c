// Runs pooling layers through ggml's own operators and through nnpool's, on one thread and on two. It fails unless the
// outputs agree, and prints both times.
#include <ggml-cpu.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "pool_op.h"

struct layer {
  const char* name;
  // Whether the input is a grid of tokens, with the channels innermost.
  bool tokens;
  enum ggml_op_pool op;
  int channels, side, kernel, stride, padding;
};

static const struct layer layers[] = {
    {"Gemma 3's tokens", true, GGML_OP_POOL_AVG, 1152, 64, 4, 4, 0},
    {"ResNet's stem", false, GGML_OP_POOL_MAX, 64, 112, 3, 2, 1},
    {"YOLOv3-tiny's first", false, GGML_OP_POOL_MAX, 16, 416, 2, 2, 0},
    {"Inception's branch", false, GGML_OP_POOL_AVG, 288, 35, 3, 1, 1},
};

// Makes the same values on each run, between -1 and 1.
static struct ggml_tensor* make_input(struct ggml_context* context, const struct layer* layer, enum ggml_type type) {
  const int side = layer->side;
  struct ggml_tensor* input = layer->tokens ? ggml_new_tensor_2d(context, type, layer->channels, side * side)
                                            : ggml_new_tensor_3d(context, type, side, side, layer->channels);
  for (int i = 0; i < ggml_nelements(input); ++i) ggml_set_f32_1d(input, i, (float)sin(i * 0.7));
  return input;
}

// ggml pools only planes, so tokens are transposed before and after.
static struct ggml_tensor* pool_in_ggml(struct ggml_context* context, const struct layer* layer,
                                        struct ggml_tensor* x) {
  if (layer->tokens) x = ggml_cont_3d(context, ggml_transpose(context, x), layer->side, layer->side, layer->channels);
  const float padding = (float)layer->padding;
  x = ggml_pool_2d(context, x, layer->op, layer->kernel, layer->kernel, layer->stride, layer->stride, padding, padding);
  if (!layer->tokens) return x;
  return ggml_cont(context, ggml_transpose(context, ggml_reshape_2d(context, x, x->ne[0] * x->ne[1], layer->channels)));
}

// Computes the tensor, and returns the least time of several runs in microseconds.
static double time_graph(struct ggml_context* context, struct ggml_tensor* output, int threads) {
  struct ggml_cgraph* graph = ggml_new_graph(context);
  ggml_build_forward_expand(graph, output);
  double least = INFINITY;
  for (int run = 0; run < 15; ++run) {
    const int64_t start = ggml_time_us();
    GGML_ASSERT(ggml_graph_compute_with_ctx(context, graph, threads) == GGML_STATUS_SUCCESS);
    least = fmin(least, (double)(ggml_time_us() - start));
  }
  return least;
}

static bool agree(const struct ggml_tensor* a, const struct ggml_tensor* b) {
  bool same = ggml_are_same_shape(a, b);
  for (int i = 0; same && i < ggml_nelements(a); ++i)
    same = fabsf(ggml_get_f32_1d(a, i) - ggml_get_f32_1d(b, i)) <= 1e-6F;
  return same;
}

static bool compare(const struct layer* layer, enum ggml_type type, int threads) {
  struct ggml_context* context = ggml_init((struct ggml_init_params){.mem_size = 128 << 20});
  struct ggml_tensor* input = make_input(context, layer, type);
  nnpool_plan plan;
  struct ggml_tensor* theirs = pool_in_ggml(context, layer, input);
  struct ggml_tensor* ours =
      layer->tokens ? pool_tokens(context, &plan, input, layer->side, layer->kernel)
                    : pool_planes(context, &plan, input, layer->op, layer->kernel, layer->stride, layer->padding);
  if (ours == NULL) exit(EXIT_FAILURE);

  const double their_time = time_graph(context, theirs, threads);
  const double our_time = time_graph(context, ours, threads);
  const bool same = agree(theirs, ours);
  printf("%-20s %-4s %7d %9.0f %9.0f %7.1f  %s\n", layer->name, ggml_type_name(type), threads, their_time, our_time,
         their_time / our_time, same ? "agree" : "DIFFER");
  ggml_free(context);
  return same;
}

int main(void) {
  ggml_cpu_init();
  printf("%-20s %-4s %7s %9s %9s %7s  %s\n", "layer", "type", "threads", "ggml us", "nnpool us", "ratio", "outputs");
  bool same = true;
  for (size_t i = 0; i < sizeof layers / sizeof layers[0]; ++i) {
    for (int threads = 1; threads <= 2; ++threads) {
      same &= compare(&layers[i], GGML_TYPE_F32, threads);
      same &= compare(&layers[i], GGML_TYPE_F16, threads);
    }
  }
  return same ? EXIT_SUCCESS : EXIT_FAILURE;
}
