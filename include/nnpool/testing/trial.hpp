// One layer with seeded data between guard pages, on which any number of subjects are compared with the reference.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "nnpool/testing/conditions.hpp"
#include "nnpool/testing/describe.hpp"
#include "nnpool/testing/guarded_tensor.hpp"
#include "nnpool/testing/reference.hpp"
#include "nnpool/testing/subject.hpp"

namespace nnpool::testing {

// The layer must be valid and have at least one output.
class Trial {
 public:
  Trial(Layer layer, const ElementType& type, const Conditions& conditions)
      : layer_(std::move(layer)),
        type_(type),
        output_type_(layer_.output_type(type)),
        conditions_(conditions),
        random_(conditions.seed),
        shape_(reference_shape(layer_)),
        // The gaps of the input hold NaN or a great integer, which spoils any result that it enters.
        input_(layer_.input_shape(), layer_.input_strides, type.bytes, conditions.input,
               type.is_float() || type.lowest == 0 ? 0xFF : 0x7F),
        output_(shape_, layer_.output_strides, output_type_.bytes, conditions.output, kFiller) {
    const std::size_t index_bytes = conditions.narrow_indices ? sizeof(std::int32_t) : sizeof(std::int64_t);
    if (conditions.indices) indices_.emplace(shape_, Dims(), index_bytes, conditions.output, kFiller);
    DataSource source(type, conditions.data, random_);
    for (std::size_t place = 0; place < input_.size(); ++place) input_.set_bits(place, source.next());
    if (conditions.mask != Masking::none) draw_mask();
    has_subnormals_ =
        type.is_float() ? conditions.data == Data::extremes || conditions.data == Data::subnormal : layer_.float_output;
    if (conditions.qmin > 0 || conditions.qmax < 255) place_clamp(conditions.qmin, conditions.qmax);
  }

  // With the clamp that the conditions asked for.
  const Layer& layer() const { return layer_; }
  const GuardedTensor& input() const { return input_; }
  const GuardedTensor& output() const { return output_; }

  // Empty if the subject is right; else the first fault, and all that is needed to repeat the call.
  std::string check(const Subject& subject) {
    const std::string fault = find_fault(subject);
    return fault.empty() ? fault : fault + "\n  " + context(subject);
  }

  std::string context(const Subject& subject) const {
    const char* const indices = conditions_.narrow_indices ? ", with 32-bit indices" : ", with indices";
    return describe(layer_) + "\n  type " + type_.name + (layer_.float_output ? " to f32" : "") + ", kernel " +
           (mask_ ? "masked" : subject.kernel_of(indices_.has_value())) +
           (subject.isa ? std::string(" on ") + isa_name(*subject.isa) : "") + (indices_ ? indices : "") + ", seed " +
           std::to_string(conditions_.seed);
  }

 private:
  static constexpr unsigned char kFiller = 0xA5;

  // Any byte but 0 keeps a cell. Half the time, the other cells hold NaN.
  void draw_mask() {
    const std::int64_t cells = layer_.each(&Axis::size).elements();
    mask_.emplace(Dims{layer_.batch, cells}, Dims(), 1, conditions_.input, 0xFF);
    const Steps steps(layer_.layout, strides_of(layer_.input_shape()));
    const bool poisons = random_.one_in(2);
    for (std::int64_t image = 0; image < layer_.batch; ++image) {
      const std::int64_t length = conditions_.mask == Masking::padded ? random_.between(0, cells) : cells;
      for (std::int64_t cell = 0; cell < cells; ++cell) {
        const bool kept = conditions_.mask == Masking::holes    ? !random_.one_in(9)
                          : conditions_.mask == Masking::sparse ? random_.one_in(30)
                                                                : cell < length;
        mask_->set_bits(static_cast<std::size_t>(image * cells + cell), kept ? random_.pick({1U, 2U, 128U, 255U}) : 0);
        for (std::int64_t channel = 0; poisons && !kept && channel < layer_.channels; ++channel) {
          const std::int64_t place = image * steps.batch + channel * steps.channel + cell * steps.spatial[2];
          input_.set_bits(static_cast<std::size_t>(place), ~std::uint64_t{0});
        }
      }
    }
  }

  std::vector<Expected> reference(const Tolerance& tolerance = {}) const {
    Random sampler(conditions_.seed);
    return Reference(layer_, type_, input_.data(), tolerance, mask_ ? mask_->data() : nullptr).sample([&] {
      return sampler.one_in(conditions_.checks_one_in);
    });
  }

  void place_clamp(int qmin, int qmax) {
    double least = kInfinity;
    double greatest = -kInfinity;
    for (const Expected& result : reference()) {
      if (!std::isfinite(result.value)) continue;
      least = std::min(least, result.value);
      greatest = std::max(greatest, result.value);
    }
    if (least > greatest) return;
    const auto bound = [&](int q) {
      return output_type_.nearest(
          std::clamp(least + (greatest - least) * q / 255, output_type_.lowest, output_type_.highest));
    };
    if (qmin > 0) layer_.clamp_min = bound(qmin);
    if (qmax < 255) layer_.clamp_max = bound(qmax);
  }

  std::string find_fault(const Subject& subject) {
    if (!subject.status) return std::string("refused: ") + subject.status.message();
    if (subject.output_shape != shape_) {
      return "the output shape is " + describe(subject.output_shape) + ", not " + describe(shape_);
    }
    const bool may_flush = has_subnormals_ && flushes_subnormals(subject.isa.value_or(best_isa()));
    if (expected_.empty() || flushed_ != may_flush) {
      flushed_ = may_flush;
      expected_ = reference({conditions_.relative_error, flushed_});
    }
    for (std::size_t place = 0; place < output_.size(); ++place) {
      const double value = expected_[place].value;
      const double wrong = output_type_.is_float() && !std::isnan(value) ? kNan : (value == 1 ? 2 : 1);
      output_type_.store(output_.element(place), wrong);
      if (indices_) indices_->set_bits(place, ~std::uint64_t{1});
    }
    run(subject, nullptr);
    std::string fault = wrong_result();
    if (fault.empty() && conditions_.pieces != 0) fault = wrong_split(subject);
    if (fault.empty() && !(output_.gaps_are_intact() && (!indices_ || indices_->gaps_are_intact()))) {
      fault = "a byte outside the output's elements was written";
    }
    return fault;
  }

  void run(const Subject& subject, const Range* range) {
    void* const indices = indices_ ? indices_->data() : nullptr;
    if (mask_) {
      subject.run_masked(input_.data(), mask_->data(), output_.data(), range);
    } else if (indices_ && conditions_.narrow_indices) {
      subject.run_narrow(input_.data(), output_.data(), static_cast<std::int32_t*>(indices), range);
    } else {
      subject.run(input_.data(), output_.data(), static_cast<std::int64_t*>(indices), range);
    }
  }

  std::int64_t index_at(std::size_t place) const {
    const unsigned char* const index = indices_->element(place);
    return conditions_.narrow_indices ? codec::read<std::int32_t>(index) : codec::read<std::int64_t>(index);
  }

  std::string at(std::size_t place) const {
    return " at " + describe(coordinate_of(shape_, static_cast<std::int64_t>(place)));
  }

  std::string wrong_result() const {
    // With indices, a maximum of zero has the sign of the cell that the index names.
    const bool sign_matters = indices_ && type_.is_float() && !layer_.is_clamped();
    for (std::size_t place = 0; place < output_.size(); ++place) {
      const Expected& want = expected_[place];
      const double got = output_type_.load(output_.element(place));
      const bool has_index = indices_ && want.index;
      if (!want.accepts(got) ||
          (sign_matters && has_index && got == 0 && std::signbit(got) != std::signbit(want.value))) {
        std::ostringstream text;
        text.precision(9);
        text << "the output" << at(place) << " is " << got << ", not " << want.value;
        if (want.low < want.high) text << " (from " << want.low << " to " << want.high << ")";
        return text.str();
      }
      if (has_index && index_at(place) != *want.index) {
        return "the index" + at(place) + " is " + std::to_string(index_at(place)) + ", not " +
               std::to_string(*want.index);
      }
    }
    return "";
  }

  // Each element of a tensor that one whole call has filled must be written by exactly one range, with the same bits.
  // Before each range every element holds the complement of those bits, so that any write shows.
  class SplitWatch {
   public:
    explicit SplitWatch(const GuardedTensor& tensor) : tensor_(tensor), states_(tensor.size()) {
      for (std::size_t place = 0; place < tensor.size(); ++place) {
        states_[place].whole = tensor.bits(place);
        tensor.set_bits(place, ~states_[place].whole);
        states_[place].blank = tensor.bits(place);
      }
    }

    // The fault of the range that has just run, if there is one, and its place.
    std::pair<std::string, std::size_t> after_range(bool is_last) {
      for (std::size_t place = 0; place < states_.size(); ++place) {
        State& state = states_[place];
        const std::uint64_t bits = tensor_.bits(place);
        if (bits != state.blank) {
          if (bits != state.whole) return {difference(bits, state.whole), place};
          if (state.written) return {"writes an output of another range", place};
          state.written = true;
        }
        if (is_last && !state.written) return {"is the last, and none wrote the output", place};
        tensor_.set_bits(place, is_last ? state.whole : state.blank);
      }
      return {"", 0};
    }

   private:
    static std::string difference(std::uint64_t bits, std::uint64_t whole) {
      std::ostringstream text;
      text << std::hex << std::showbase << "gives other bits than one call (" << bits << ", not " << whole << ")";
      return text.str();
    }

    struct State {
      std::uint64_t whole;
      std::uint64_t blank;
      bool written;
    };
    const GuardedTensor& tensor_;
    std::vector<State> states_;
  };

  std::string wrong_split(const Subject& subject) {
    std::vector<std::int64_t> cuts{0, subject.work_items};
    for (std::int64_t piece = 1; piece < std::min(conditions_.pieces, subject.work_items); ++piece) {
      cuts.push_back(conditions_.pieces >= subject.work_items ? piece : random_.between(1, subject.work_items - 1));
    }
    std::sort(cuts.begin(), cuts.end());
    std::vector<SplitWatch> watches{SplitWatch(output_)};
    if (indices_) watches.emplace_back(*indices_);
    for (std::size_t piece = cuts.size() - 1; piece-- > 0;) {
      const Range range{cuts[piece], cuts[piece + 1]};
      run(subject, &range);
      for (SplitWatch& watch : watches) {
        const auto [fault, place] = watch.after_range(piece == 0);
        if (fault.empty()) continue;
        std::ostringstream text;
        text << "the range " << describe({range.begin, range.end}) << " of " << subject.work_items << " work items "
             << fault << at(place);
        return text.str();
      }
    }
    return "";
  }

  Layer layer_;
  ElementType type_;
  ElementType output_type_;
  Conditions conditions_;
  Random random_;
  Dims shape_;
  GuardedTensor input_;
  GuardedTensor output_;
  std::optional<GuardedTensor> indices_;
  std::optional<GuardedTensor> mask_;
  std::vector<Expected> expected_;
  bool has_subnormals_ = false;
  bool flushed_ = false;
};

}  // namespace nnpool::testing
