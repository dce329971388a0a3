#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace discern::shell {

// Stand-ins for text that is known only when the command runs.
inline constexpr char kAnything = '\x01';
inline constexpr char kSomeName = '\x02';  // A number or a file's name: no option, no `..`.

// Where data has been.
struct Origin {
  bool file = false;
  bool secret = false;
  bool downloaded = false;
  bool decoded = false;

  Origin& operator|=(const Origin& other);
  bool operator==(const Origin&) const = default;
};

// What is known of a word, a variable, a stream or a file's content.
struct Value {
  std::string text;
  Origin origin = {};
  bool is_glob = false;

  static Value Unknown(Origin origin = {}) { return {std::string(1, kAnything), origin}; }
  static Value SomeName() { return {std::string(1, kSomeName)}; }

  [[nodiscard]] bool IsKnown() const { return !text.contains(kAnything); }
  [[nodiscard]] Value With(std::string_view other_text) const;
  Value& operator+=(const Value& other);
  bool operator==(const Value&) const = default;
};

using Words = std::vector<Value>;

// Empty when standard input is the agent's own, which holds nothing.
using Input = std::optional<Value>;

// `text` with each stand-in written as `*`.
[[nodiscard]] std::string Display(std::string_view text);

}  // namespace discern::shell
