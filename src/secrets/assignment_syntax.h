#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace discern::secrets {

struct Span {
  size_t begin = 0;
  size_t end = 0;

  [[nodiscard]] std::string_view In(std::string_view text) const {
    return text.substr(begin, end - begin);
  }
};

// How a value is tied to its name, which decides how much the value itself must give away.
enum class Binding : std::uint8_t {
  kEnvironment,  // `DB_PASSWORD=value`: never code, seldom prose.
  kSetting,      // `password: value`, `Pwd=value;`, `--password value`, `<password>value<`.
  kLiteral,      // `password = "value"`: as tests are full of.
  kLoose,        // `password value`, `the password is value`.
};

struct Assignment {
  Binding binding = Binding::kLoose;
  Span value;
  bool is_quoted = false;
};

// Reads what follows `name`. Nothing if no value does.
std::optional<Assignment> ParseAssignment(std::string_view text, Span name);

// The quoted string or bare word at `at`, without its quotes or the punctuation that follows it.
Assignment ParseValue(std::string_view text, size_t at);

}  // namespace discern::secrets
