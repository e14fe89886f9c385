#include "support/compare.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <iomanip>
#include <sstream>
#include <stdexcept>

#include "nnpool/testing/trial.hpp"

namespace nnpool::testing {
namespace {

// While one lives, a segmentation fault prints its text before taking its usual course.
class CrashNote {
 public:
  explicit CrashNote(const std::string& call) {
    text() = "memory fault in\n  " + call + "\n";
    previous() = std::signal(SIGSEGV, print);
  }
  CrashNote(const CrashNote&) = delete;
  CrashNote& operator=(const CrashNote&) = delete;
  ~CrashNote() { std::signal(SIGSEGV, previous()); }

 private:
  static std::string& text() {
    static std::string value;
    return value;
  }

  using Handler = void (*)(int);
  static Handler& previous() {
    static Handler value = SIG_DFL;
    return value;
  }

  // On return the instruction faults again, into the previous handler.
  static void print(int /*signal*/) {
    std::signal(SIGSEGV, previous());
    std::fputs(text().c_str(), stderr);
  }
};

bool lacks_family(const std::string& family) {
  constexpr std::size_t all_types = 6;
  if (!isa_available(Isa::avx2) || tested_types().size() < all_types) return false;
  for (const TestedType& type : tested_types()) {
    for (const ListEntry& entry : type.entries(Isa::avx2)) {
      if (entry.name.find(family) != std::string::npos) return false;
    }
  }
  return true;
}

}  // namespace

Coverage::Coverage(const TestedType& type) {
  for (const ListEntry& entry : all_entries(type)) {
    if (!calls_.insert({{entry.name, entry.isa}, 0}).second)
      throw std::logic_error("two entries are named " + entry.name);
  }
}

void Coverage::count(Isa isa, const std::string& kernel) {
  // A kernel that a set lacks is a narrower one's.
  while (isa != Isa::scalar && calls_.count({kernel, isa}) == 0) isa = detail::narrower_isa(isa);
  ++calls_.at({kernel, isa});
}

std::int64_t Coverage::calls() const {
  std::int64_t total = 0;
  for (const auto& entry : calls_) total += entry.second;
  return total;
}

std::vector<std::string> Coverage::unreached() const {
  std::vector<std::string> names;
  for (const auto& [key, count] : calls_) {
    if (count == 0) names.push_back(key.first + " on " + isa_name(key.second));
  }
  return names;
}

bool Coverage::has_reached(const std::string& family) const {
  if (lacks_family(family)) throw std::logic_error("no kernel has " + family + " in its name");
  std::map<Isa, std::int64_t> calls;
  for (const auto& [key, count] : calls_) {
    if (key.first.find(family) != std::string::npos) calls[key.second] += count;
  }
  return std::all_of(calls.begin(), calls.end(), [](const auto& each) { return each.second > 0; });
}

std::string Coverage::table() const {
  std::ostringstream text;
  std::string row;
  for (const auto& [key, count] : calls_) {
    if (key.first != row) text << (row.empty() ? "  " : "\n  ") << std::left << std::setw(48) << key.first;
    row = key.first;
    text << " " << isa_name(key.second) << " " << std::setw(8) << count;
  }
  return text.str() + "\n";
}

std::string compare(const Layer& layer, const TestedType& type, const Conditions& conditions, Coverage* coverage) {
  Trial trial(layer, type, conditions);
  for (const Isa isa : available_isas()) {
    const Subject subject = type.plan_layer(trial.layer(), isa);
    const CrashNote note(trial.context(subject));
    std::string fault = trial.check(subject);
    if (!fault.empty()) return fault;
    // Masked runs, and layers of empty windows alone, use no list.
    const std::string& kernel = subject.kernel_of(conditions.indices);
    if (coverage != nullptr && conditions.mask == Masking::none && kernel != "none") coverage->count(isa, kernel);
  }
  return "";
}

std::string check_empty_forms(const Layer& layer, const TestedType& type) {
  for (std::int64_t Layer::*const size : {&Layer::batch, &Layer::channels}) {
    Layer empty = layer;
    empty.*size = 0;
    // Products of the sizes, which is how most callers work out strides, are 0 outside an empty axis.
    Layer multiplied = empty;
    multiplied.input_strides = strides_of(empty.input_shape());
    multiplied.output_strides = strides_of(reference_shape(empty));
    for (const Layer& form : {empty, multiplied}) {
      for (const Isa isa : available_isas()) {
        const Subject plan = type.plan_layer(form, isa);
        if (!plan.status) return std::string("refused: ") + plan.status.message() + "\n  " + describe(form);
        if (plan.output_shape != reference_shape(form)) return "wrong output shape: " + describe(form);
        if (plan.work_items != 0) return "work for an empty tensor: " + describe(form);
        plan.run(nullptr, nullptr, nullptr, nullptr);
      }
    }
  }
  return "";
}

std::vector<double> pool_values(const Layer& layer, const TestedType& type, Isa isa, const std::vector<double>& input,
                                std::int64_t pieces) {
  const Subject subject = type.plan_layer(layer, isa);
  if (!subject.status) throw std::invalid_argument(subject.status.message());
  if (static_cast<std::int64_t>(input.size()) != layer.input_shape().elements()) {
    throw std::invalid_argument("the input does not fill the layer's shape");
  }
  std::vector<double> output(static_cast<std::size_t>(subject.output_shape.elements()));
  const GuardedBytes from(input.size() * type.bytes, Guard::after);
  const ElementType output_type = layer.output_type(type);
  const GuardedBytes to(output.size() * output_type.bytes, Guard::after);
  for (std::size_t i = 0; i < input.size(); ++i) type.store(from.data() + i * type.bytes, input[i]);
  for (std::int64_t piece = pieces; piece > 0; --piece) {
    const Range range = {subject.work_items * (piece - 1) / pieces, subject.work_items * piece / pieces};
    subject.run(from.data(), to.data(), nullptr, &range);
  }
  for (std::size_t i = 0; i < output.size(); ++i) output[i] = output_type.load(to.data() + i * output_type.bytes);
  return output;
}

}  // namespace nnpool::testing
