#pragma once

#include <fmt/core.h>

#include <expected>
#include <string>
#include <string_view>
#include <utility>

namespace discern {

enum class ErrorCode {
  kInvalid,      // a malformed request, option or file
  kNotFound,     // no such file, id or page
  kDenied,       // refused by a guard, or by a service for want of a good key
  kTooLarge,     // past a stated limit
  kQuota,        // a service's rate limit, allowance or funds
  kUnavailable,  // a service or model that is down, missing or answering nonsense
  kTimeout,
  kCancelled,
  kCorrupt,  // stored data that is damaged
  kIo,
  kInternal,
};

// The name in error replies, such as "not_found".
std::string_view CodeName(ErrorCode code);

struct Error {
  ErrorCode code = ErrorCode::kInternal;
  std::string message;  // one line: the cause, then the remedy when there is one
};

template <typename T>
using Result = std::expected<T, Error>;
using Status = Result<void>;

template <typename... Args>
[[nodiscard]] std::unexpected<Error> Fail(ErrorCode code, fmt::format_string<Args...> format,
                                          Args&&... args) {
  return std::unexpected(Error{code, fmt::format(format, std::forward<Args>(args)...)});
}

}  // namespace discern

// Returns the error of a failed Result from the enclosing function.
#define DISCERN_TRY(...)                                       \
  do {                                                         \
    if (auto tried_result = (__VA_ARGS__); !tried_result)      \
      return std::unexpected(std::move(tried_result).error()); \
  } while (false)

// The same, keeping the value: DISCERN_ASSIGN(auto text, ReadFile(path));
#define DISCERN_ASSIGN(target, ...) \
  DISCERN_ASSIGN_THROUGH(DISCERN_NUMBERED(assigned_result_, __COUNTER__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define DISCERN_ASSIGN_THROUGH(result, target, ...)               \
  auto result = (__VA_ARGS__);                                    \
  if (!result) return std::unexpected(std::move(result).error()); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define DISCERN_NUMBERED(name, number) DISCERN_PASTE(name, number)
#define DISCERN_PASTE(name, number) name##number
