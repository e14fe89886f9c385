// The max pool at the start of ResNet-50, from C99.
#include <nnpool/nnpool.h>
#include <stdio.h>

static float input[112 * 112 * 64];
static float output[56 * 56 * 64];

static int fail(const char* message) {
  fprintf(stderr, "%s\n", message);
  return 1;
}

int main(void) {
  input[0] = 9.0F;
  input[112 * 112 * 64 - 1] = 3.0F;

  const nnpool_descriptor stem = {
      .size = sizeof stem,
      .op = NNPOOL_OP_MAX,
      .layout = NNPOOL_LAYOUT_CHANNELS_LAST,
      .input_type = NNPOOL_TYPE_F32,
      .input_shape = {4, {1, 112, 112, 64}},
      .kernel = {2, {3, 3}},
      .stride = {2, {2, 2}},
      .pad_begin = {2, {1, 1}},
      .pad_end = {2, {1, 1}},
      .clamp = &(nnpool_bounds){0, 6},  // A fused ReLU6.
  };
  nnpool_plan plan;
  nnpool_status status = nnpool_make_plan(&stem, NNPOOL_ISA_BEST, &plan);
  if (status.code == NNPOOL_OK) status = nnpool_run(&plan, input, output, NULL);
  if (status.code != NNPOOL_OK) return fail(status.message);

  const nnpool_dims shape = nnpool_plan_output_shape(&plan);
  if (shape.count != 4 || shape.values[1] != 56 || shape.values[2] != 56) return fail("wrong shape");
  if (output[0] != 6.0F || output[1] != 0.0F || output[56 * 56 * 64 - 1] != 3.0F) return fail("wrong values");
  printf("ran %s on %s\n", nnpool_plan_kernel_name(&plan), nnpool_isa_name(nnpool_plan_isa(&plan)));
  return 0;
}
