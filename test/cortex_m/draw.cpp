#include "draw.hpp"

#include <algorithm>

#include "reference.hpp"

namespace {

struct Axis {
  std::int32_t input, kernel, stride, padding, output;
};

Axis draw_axis(Random& random, std::int32_t longest) {
  Axis axis{};
  axis.input = random.between(1, longest);
  axis.kernel = random.pick({1, 2, 2, 3, 3, axis.input, random.between(1, axis.input + 3), random.between(1, longest)});
  axis.stride = random.pick({1, 2, axis.kernel, random.between(1, axis.kernel + 2)});
  axis.padding = random.pick({0, 0, axis.kernel / 2, random.between(0, axis.kernel - 1)});
  // The last of these windows has as little as one cell.
  const std::int32_t most = (axis.input + axis.padding - 1) / axis.stride + 1;
  const std::int32_t usual =
      std::clamp<std::int32_t>((axis.input + 2 * axis.padding - axis.kernel) / axis.stride + 1, 1, most);
  axis.output = random.pick({usual, usual, most, random.between(1, most)});
  return axis;
}

/// Whether the tensors fit the harness's memory, and the reference is quick.
bool is_small(const Arguments& a) {
  const std::int64_t outputs = a.output_elements();
  const std::int64_t cells = std::int64_t{std::min(a.filter.h, a.input.h)} * std::min(a.filter.w, a.input.w);
  return a.input_elements() <= 16384 && outputs <= most_drawn_outputs && outputs * cells <= 20000;
}

}  // namespace

Arguments draw_layer(Random& random, std::int32_t limit) {
  for (;;) {
    const Axis y = draw_axis(random, random.pick({3, 8, 8, 30, 300}));
    const Axis x = draw_axis(random, random.pick({3, 8, 8, 30, 300}));
    const std::int32_t channels = random.between(1, random.pick({4, 20, 70, 140}));
    Arguments a = {{{x.stride, y.stride}, {x.padding, y.padding}, {-limit, limit - 1}},
                   {random.pick({1, 1, 1, 2, 3}), y.input, x.input, channels},
                   {0, y.kernel, x.kernel, 0},
                   {0, y.output, x.output, 0}};
    if (random.one_in(3)) {
      const std::int32_t reach = random.pick({limit / 8, limit, 2 * limit});
      const std::int32_t one = random.between(-reach, reach), other = random.between(-reach, reach);
      a.params.activation = {random.pick({std::min(one, other), -2 * limit}),
                             random.pick({std::max(one, other), INT32_MAX})};
    }
    if (is_small(a)) return a;
  }
}

Arguments draw_hostile_layer(Random& random, std::int32_t limit, std::int32_t element_bytes) {
  Arguments a = draw_layer(random, limit);
  Params& p = a.params;
  std::int32_t* const fields[] = {&a.input.n,   &a.input.h,   &a.input.w,        &a.input.c,       &a.filter.h,
                                  &a.filter.w,  &a.output.h,  &a.output.w,       &p.stride.h,      &p.stride.w,
                                  &p.padding.h, &p.padding.w, &p.activation.min, &p.activation.max};
  for (std::int32_t changes = random.between(1, 3); changes > 0; --changes) {
    std::int32_t& field = *fields[random.between(0, 13)];
    const std::int32_t other = *fields[random.between(0, 11)];
    const std::int32_t near = std::clamp<std::int32_t>(field, -1000, 1000) + random.between(-2, 2);
    // With this, the field's product with the other is at the limit, or just beyond it.
    const std::int32_t cofactor =
        INT32_MAX / std::max<std::int32_t>(other, 2) / random.pick({1, element_bytes}) + random.between(0, 1);
    field = random.pick({0, 1, -1, near, near, other, cofactor, cofactor, 65536, INT32_MAX - 1, INT32_MAX, INT32_MIN});
  }
  if (random.one_in(4) || (is_acceptable(a, element_bytes) && !is_small(a))) a.input.c = 0;
  return a;
}
