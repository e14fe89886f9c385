// A custom-operator library for ONNX Runtime: MaxPool, AveragePool and GlobalAveragePool on float tensors, in the
// domain "nnpool". rewrite_model.py moves a model's nodes to that domain, and writes out every attribute read here.

// The library takes the API from the runtime that loads it, and so links none.
#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <nnpool/nnpool.hpp>
#include <optional>
#include <string>
#include <vector>

namespace {

// The runtime calls this library through C, which no exception may cross. Its own C++ wrappers throw.
template <class Call>
OrtStatus* status_of(Call call) noexcept {
  try {
    call();
    return nullptr;
  } catch (const Ort::Exception& error) {
    return Ort::GetApi().CreateStatus(error.GetOrtErrorCode(), error.what());
  } catch (const std::exception& error) {
    return Ort::GetApi().CreateStatus(ORT_FAIL, error.what());
  }
}

nnpool::AutoPad to_auto_pad(const std::string& name) {
  if (name == "NOTSET") return nnpool::AutoPad::none;
  if (name == "VALID") return nnpool::AutoPad::valid;
  if (name == "SAME_UPPER") return nnpool::AutoPad::same_upper;
  if (name == "SAME_LOWER") return nnpool::AutoPad::same_lower;
  throw Ort::Exception("nnpool: unknown auto_pad " + name, ORT_INVALID_ARGUMENT);
}

nnpool::Window read_window(const Ort::ConstKernelInfo& node) {
  const auto pads = node.GetAttributes<std::int64_t>("pads");  // every begin, then every end
  const std::size_t axes = pads.size() / 2;
  return nnpool::Window(node.GetAttributes<std::int64_t>("kernel_shape"))
      .stride(node.GetAttributes<std::int64_t>("strides"))
      .dilation(node.GetAttributes<std::int64_t>("dilations"))
      .padding({pads.data(), axes}, {pads.data() + axes, pads.size() - axes})
      .auto_pad(to_auto_pad(node.GetAttribute<std::string>("auto_pad")))
      .ceil_mode(node.GetAttribute<std::int64_t>("ceil_mode") != 0);
}

// Runs a plan on the session's thread pool, in parts large enough to repay waking a thread.
void run_in_parts(const Ort::KernelContext& context, const nnpool::Plan<float>& plan, const float* input,
                  float* output) {
  const std::int64_t parts = plan.useful_parts();
  auto run_part = [&](std::size_t index) {
    plan.run(input, output, plan.part(static_cast<std::int64_t>(index), parts));
  };
  const auto call = [](void* task, std::size_t index) { (*static_cast<decltype(run_part)*>(task))(index); };
  context.ParallelFor(call, static_cast<std::size_t>(parts), /*num_batch=*/0, &run_part);
}

// One node of a graph. It plans on every call, which is cheap, so that shapes may change between calls.
class PoolingKernel {
 public:
  PoolingKernel(nnpool::Op op, bool global, const Ort::ConstKernelInfo& node) : op_(op) {
    if (global) return;
    window_ = read_window(node);
    count_padding_ = node.GetAttribute<std::int64_t>("count_include_pad") != 0;
  }

  OrtStatus* ComputeV2(OrtKernelContext* call) const noexcept {
    return status_of([&] { compute(Ort::KernelContext(call)); });
  }

 private:
  void compute(const Ort::KernelContext& context) const {
    const Ort::ConstValue input = context.GetInput(0);
    const nnpool::Dims input_shape = input.GetTensorTypeAndShapeInfo().GetShape();

    nnpool::Descriptor layer(op_, nnpool::Layout::channels_first, input_shape);
    if (window_) {
      layer.window(*window_).count_padding(count_padding_);
    } else {
      layer.global();
    }
    const auto plan = nnpool::make_plan<float>(layer);
    if (!plan) throw Ort::Exception(std::string("nnpool: ") + plan.status().message(), ORT_INVALID_ARGUMENT);

    const nnpool::Dims& shape = plan->output_shape();
    auto* output = context.GetOutput(0, {shape.begin(), shape.end()}).GetTensorMutableData<float>();
    run_in_parts(context, *plan, input.GetTensorData<float>(), output);
  }

  nnpool::Op op_;
  std::optional<nnpool::Window> window_;  // none for a global pool
  bool count_padding_ = false;
};

// One operator type, with one float input and one float output. ONNX Runtime fixes the members' names.
class PoolingOperator : public Ort::CustomOpBase<PoolingOperator, PoolingKernel, /*WithStatus=*/true> {
 public:
  PoolingOperator(const char* name, nnpool::Op op, bool global) : name_(name), op_(op), global_(global) {}

  const char* GetName() const { return name_; }
  OrtStatus* CreateKernelV2(const OrtApi& /*api*/, const OrtKernelInfo* node, void** kernel) const noexcept {
    return status_of([&] { *kernel = new PoolingKernel(op_, global_, Ort::ConstKernelInfo(node)); });
  }
  static std::size_t GetInputTypeCount() { return 1; }
  static std::size_t GetOutputTypeCount() { return 1; }
  static ONNXTensorElementDataType GetInputType(std::size_t /*index*/) { return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT; }
  static ONNXTensorElementDataType GetOutputType(std::size_t /*index*/) { return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT; }

 private:
  const char* name_;
  nnpool::Op op_;
  bool global_;
};

Ort::CustomOpDomain make_domain() {
  static const PoolingOperator operators[] = {{"MaxPool", nnpool::Op::max, false},
                                              {"AveragePool", nnpool::Op::average, false},
                                              {"GlobalAveragePool", nnpool::Op::average, true}};
  Ort::CustomOpDomain domain("nnpool");
  for (const PoolingOperator& pooling : operators) domain.Add(&pooling);
  return domain;
}

}  // namespace

// The entry point that SessionOptions.register_custom_ops_library looks for.
extern "C" [[gnu::visibility("default")]] OrtStatus* RegisterCustomOps(OrtSessionOptions* options,
                                                                       const OrtApiBase* runtime) {
  const OrtApi* api = runtime->GetApi(ORT_API_VERSION);
  if (api == nullptr) {
    return runtime->GetApi(1)->CreateStatus(ORT_FAIL, "nnpool: this ONNX Runtime is older than the headers used");
  }
  Ort::InitApi(api);
  return status_of([&] {
    // Sessions keep pointers into the domain, and may outlive this library's destructors: it is never freed.
    static OrtCustomOpDomain* const domain = make_domain().release();
    Ort::ThrowOnError(api->AddCustomOpDomain(options, domain));
  });
}
