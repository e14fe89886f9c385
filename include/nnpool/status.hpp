// How nnpool reports a refusal: it never throws or prints.
#pragma once

#include "nnpool/detail/base/compiler.hpp"

namespace nnpool {

enum class StatusCode { ok, invalid_argument, unsupported, too_large };

/// Success, or a code with a message that names the field and the cause. Messages have static storage.
class [[nodiscard]] Status {
 public:
  NNPOOL_TAGGED constexpr Status() noexcept : code_(StatusCode::ok), message_("ok") {}
  NNPOOL_TAGGED constexpr Status(StatusCode code, const char* message) noexcept : code_(code), message_(message) {}

  NNPOOL_TAGGED constexpr bool ok() const noexcept { return code_ == StatusCode::ok; }
  NNPOOL_TAGGED constexpr explicit operator bool() const noexcept { return ok(); }
  NNPOOL_TAGGED constexpr StatusCode code() const noexcept { return code_; }
  NNPOOL_TAGGED constexpr const char* message() const noexcept { return message_; }

 private:
  StatusCode code_;
  const char* message_;
};

/// A value, or the Status that explains its absence. Using the value after a refusal fails an assertion; under NDEBUG
/// it gives a default-constructed `V`.
template <class V>
class [[nodiscard]] Result {
 public:
  NNPOOL_TAGGED Result(const V& value) noexcept : value_(value) {}
  NNPOOL_TAGGED Result(const Status& refusal) noexcept : status_(refusal), value_() {}

  NNPOOL_TAGGED explicit operator bool() const noexcept { return status_.ok(); }
  NNPOOL_TAGGED const Status& status() const noexcept { return status_; }
  NNPOOL_TAGGED const V& operator*() const noexcept { return *operator->(); }
  NNPOOL_TAGGED V& operator*() noexcept { return *operator->(); }
  NNPOOL_TAGGED const V* operator->() const noexcept {
    NNPOOL_ASSERT(status_.ok() && "this Result is a refusal: see its status().message()");
    return &value_;
  }
  NNPOOL_TAGGED V* operator->() noexcept { return const_cast<V*>(static_cast<const Result*>(this)->operator->()); }

 private:
  Status status_;
  V value_;
};

}  // namespace nnpool
