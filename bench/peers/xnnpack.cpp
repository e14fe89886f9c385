// XNNPACK's operators, in the interface of February 2022. They take 1-D and 2-D channels-last tensors, and one
// channels-first global average.

#include <xnnpack.h>

#include <limits>
#include <memory>
#include <stdexcept>

#include "contenders.hpp"

namespace nnpool::peers {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Each member takes an operator's create and setup functions and those arguments that depend on its type, and says
// whether XNNPACK accepted them.
template <class T>
struct Builder {
  const Problem& problem;
  xnn_operator_t& handle;

  template <class Create, class Setup, class... Arguments>
  bool global(Create create, Setup setup, Arguments... arguments) const {
    return create(static_cast<std::size_t>(problem.channels), arguments..., 0, &handle) == xnn_status_success &&
           setup(handle, 1, static_cast<std::size_t>(problem.input_cells()), static_cast<const T*>(problem.input),
                 static_cast<T*>(problem.output), nullptr) == xnn_status_success;
  }

  template <class Create, class Setup, class... Arguments>
  bool window(Create create, Setup setup, Arguments... arguments) const {
    const std::size_t axes = problem.input_size.size();
    const auto y = [&](const Sizes& sizes, int absent) {
      return static_cast<std::uint32_t>(axes == 2 ? sizes[0] : absent);
    };
    const auto x = [](const Sizes& sizes) { return static_cast<std::uint32_t>(sizes.back()); };
    const Sizes& pad_end = problem.pad_end_for_floor;
    return axes <= 2 &&
           create(y(problem.pad_begin, 0), x(pad_end), y(pad_end, 0), x(problem.pad_begin), y(problem.kernel, 1),
                  x(problem.kernel), y(problem.stride, 1), x(problem.stride), arguments..., 0,
                  &handle) == xnn_status_success &&
           setup(handle, 1, y(problem.input_size, 1), x(problem.input_size), static_cast<const T*>(problem.input),
                 static_cast<T*>(problem.output), nullptr) == xnn_status_success;
  }
};

#define NNPOOL_XNN(name) xnn_create_##name, xnn_setup_##name

// A windowed average has one kind of divisor (f32 ignores padding, u8 counts it), so on a layer that wants the other
// kind its output is wrong and the race leaves it out.
bool build(const Problem& problem, xnn_operator_t& handle) {
  const Builder<float> f32{problem, handle};
  const Builder<std::uint8_t> u8{problem, handle};
  const Builder<std::int8_t> s8{problem, handle};
  constexpr std::uint8_t kU8Zero = 0, kU8Max = 255;
  constexpr std::int8_t kS8Zero = 0, kS8Min = -128, kS8Max = 127;
  const auto c = static_cast<std::size_t>(problem.channels);
  const Type type = problem.type;

  if (!problem.channels_last) {
    return problem.global && problem.op == Op::average && type == Type::f32 &&
           f32.global(NNPOOL_XNN(global_average_pooling_ncw_f32), -kInfinity, kInfinity);
  }
  if (problem.op == Op::max) {
    if (type == Type::u8) return u8.window(NNPOOL_XNN(max_pooling2d_nhwc_u8), 1U, 1U, c, c, c, kU8Zero, kU8Max);
    if (type == Type::s8) return s8.window(NNPOOL_XNN(max_pooling2d_nhwc_s8), 1U, 1U, c, c, c, kS8Min, kS8Max);
    return f32.window(NNPOOL_XNN(max_pooling2d_nhwc_f32), 1U, 1U, c, c, c, -kInfinity, kInfinity);
  }
  if (problem.global) {
    if (type == Type::f32) return f32.global(NNPOOL_XNN(global_average_pooling_nwc_f32), c, c, -kInfinity, kInfinity);
    if (type == Type::u8) {
      return u8.global(NNPOOL_XNN(global_average_pooling_nwc_qu8), c, c, kU8Zero, 1.F, kU8Zero, 1.F, kU8Zero, kU8Max);
    }
    return s8.global(NNPOOL_XNN(global_average_pooling_nwc_qs8), c, c, kS8Zero, 1.F, kS8Zero, 1.F, kS8Min, kS8Max);
  }
  if (type == Type::f32) return f32.window(NNPOOL_XNN(average_pooling2d_nhwc_f32), c, c, c, -kInfinity, kInfinity);
  return type == Type::u8 &&
         u8.window(NNPOOL_XNN(average_pooling2d_nhwc_qu8), c, c, c, kU8Zero, 1.F, kU8Zero, 1.F, kU8Zero, kU8Max);
}

}  // namespace

void enter_xnnpack(const Problem& problem, std::vector<Entry>& entries) {
  if (!problem.has_window || problem.op == Op::lp) return;
  if (xnn_initialize(nullptr) != xnn_status_success) throw std::runtime_error("XNNPACK does not run on this CPU");
  xnn_operator_t handle = nullptr;
  const bool built = build(problem, handle);
  if (handle == nullptr) return;
  const std::shared_ptr<xnn_operator> owner(handle, xnn_delete_operator);
  if (!built) return;
  entries.push_back({Entry::Role::peer, "XNNPACK", "operator", [owner] { xnn_run_operator(owner.get(), nullptr); }});
}

}  // namespace nnpool::peers
