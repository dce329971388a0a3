#include "index/definition.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "base/strings.h"

namespace discern::index {
namespace {

using Kind = Definition::Kind;

enum class Role : std::uint8_t { kName, kModifier, kType, kScope, kFunction, kValue, kStatement };

Role RoleOf(std::string_view word) {
  static const auto kRoles = [] {
    std::unordered_map<std::string_view, Role> roles;
    const auto add = [&](Role role, std::string_view words) {
      for (const std::string_view one : Split(words, ' ')) roles[one] = role;
    };
    add(Role::kModifier,
        "export default pub public private protected internal fileprivate static final abstract "
        "sealed partial async unsafe extern declare open data readonly override inline virtual "
        "constexpr local suspend implicit lazy mutating template typedef annotation CREATE OR "
        "REPLACE");
    add(Role::kType,
        "class struct enum union interface trait protocol record object actor type typealias "
        "newtype defmodule defprotocol contract message service TABLE VIEW");
    add(Role::kScope, "module");
    add(Role::kFunction,
        "def defp defmacro defmacrop defun defn fn func fun function sub proc procedure macro "
        "macro_rules FUNCTION PROCEDURE");
    add(Role::kValue, "const let var val using");
    add(Role::kStatement,
        "if else elif elsif elseif unless for foreach while until do switch match when catch try "
        "except with return yield await throw raise new delete goto assert print echo go defer "
        "case import from use require include package namespace not and or in is the a "
        "synchronized lock sizeof super impl where");
    return roles;
  }();
  const auto found = kRoles.find(word);
  return found == kRoles.end() ? Role::kName : found->second;
}

bool IsNameByte(char c) { return IsAlnum(c) || c == '_' || c == '$' || (c & 0x80) != 0; }

// Reads a line from left to right, passing over the spaces between tokens.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool At(char c) const { return rest_.starts_with(c); }
  [[nodiscard]] bool AtName() const { return !rest_.empty() && IsNameByte(rest_.front()); }

  bool Take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    Advance(token.size());
    return true;
  }

  std::string_view TakeName() {
    // Shells allow hyphens inside a name.
    const auto joins = [&](size_t at) {
      return at > 0 && rest_[at] == '-' && at + 1 < rest_.size() && IsAlpha(rest_[at + 1]);
    };
    size_t end = 0;
    while (end < rest_.size() && (IsNameByte(rest_[end]) || joins(end))) ++end;
    const std::string_view name = rest_.substr(0, end);
    Advance(name.size());
    return name;
  }

  // The last part of `a.b.c`, `a::b` or `a:b`.
  std::string_view TakeQualifiedName() {
    std::string_view name = TakeName();
    while (name.end() == rest_.begin()) {
      const size_t joint = rest_.starts_with("::") ? 2 : static_cast<size_t>(At('.') || At(':'));
      if (joint == 0 || joint == rest_.size() || !IsNameByte(rest_[joint])) break;
      Advance(joint);
      name = TakeName();
    }
    return name;
  }

  // Passes over a bracketed group, if one starts here.
  void SkipGroup(char open, char close) {
    if (!At(open)) return;
    size_t end = 0;
    for (int depth = 0; end < rest_.size() && (end == 0 || depth > 0); ++end) {
      depth += static_cast<int>(rest_[end] == open) - static_cast<int>(rest_[end] == close);
    }
    Advance(end);
  }

 private:
  void Advance(size_t count) {
    while (count < rest_.size() && IsSpace(rest_[count])) ++count;
    rest_.remove_prefix(count);
  }

  std::string_view rest_;
};

std::optional<Definition> Named(std::string_view name, Kind kind) {
  if (name.empty() || IsDigit(name.front())) return std::nullopt;
  return Definition{name, kind};
}

bool IsMacroName(std::string_view name) {
  return name.contains('_') && std::ranges::none_of(name, IsLower);
}

bool HoldsFunction(std::string_view value) {
  return value.contains("=>") || value.contains("function") || value.ends_with("= (");
}

struct Line {
  std::string_view text;  // trimmed
  bool indented = false;
  bool modified = false;  // starts with a word such as `public`
};

// After `class`, `struct` and the like, which in C also begin a variable or a return type.
std::optional<Definition> AfterTypeKeyword(Cursor cursor, std::string_view keyword,
                                           const Line& line) {
  std::string_view name = cursor.TakeQualifiedName();
  if (cursor.AtName() && (RoleOf(name) == Role::kType || IsMacroName(name))) {
    name = cursor.TakeQualifiedName();
  }
  if (cursor.At('*') || cursor.At('&') || cursor.At(',') || cursor.At('.')) return std::nullopt;
  if (cursor.At(';') && !line.text.starts_with("pub")) return std::nullopt;
  if (cursor.AtName() && (keyword != "type" || line.indented)) {
    const std::string_view next = cursor.TakeName();
    if (next != "extends" && next != "implements" && next != "final" && next != "where" &&
        next != "do" && next != "private" && next != "internal" && next != "with") {
      return std::nullopt;
    }
  }
  return Named(name, Kind::kType);
}

std::optional<Definition> AfterFunctionKeyword(Cursor cursor, const Line& line) {
  if (!line.indented) cursor.SkipGroup('(', ')');  // Go's receiver
  cursor.SkipGroup('<', '>');
  std::ignore = cursor.Take("*") || cursor.Take("&") || cursor.Take("!");
  const std::string_view name = cursor.TakeQualifiedName();
  if (cursor.AtName() && line.indented && cursor.TakeName() != "do") return std::nullopt;
  return Named(name, Kind::kFunction);
}

// `name = value`, `a.b.name = function` or `name: function`. Only functions count when indented.
std::optional<Definition> Assignment(Cursor cursor, const Line& line) {
  const std::string_view name = cursor.TakeQualifiedName();
  const bool typed = cursor.At(':');
  if (!typed && (!cursor.At('=') || cursor.rest().starts_with("=>"))) return std::nullopt;
  const bool opens_block = line.text.ends_with('{') || !line.indented;
  if (opens_block && HoldsFunction(cursor.rest())) return Named(name, Kind::kFunction);
  const bool imported = cursor.rest().contains("require");
  if ((line.indented && !line.modified) || imported || !cursor.rest().contains('=')) {
    return std::nullopt;
  }
  return Named(name, Kind::kValue);
}

// `int *name(`, `List<T> name(`, `Class::name(` or `name(...) {`.
std::optional<Definition> Signature(Cursor cursor, const Line& line) {
  if (line.text.ends_with(';') && !line.text.contains(") =>")) return std::nullopt;
  std::string_view name;
  size_t words = 0;
  for (; cursor.AtName(); ++words) {
    name = cursor.TakeQualifiedName();
    if (RoleOf(name) == Role::kStatement) return std::nullopt;
    cursor.SkipGroup('<', '>');
    cursor.SkipGroup('[', ']');
    while (cursor.Take("*") || cursor.Take("&") || cursor.Take("?") || cursor.Take("::")) {
    }
  }
  constexpr size_t kMaxWords = 5;
  if (!cursor.At('(') || words == 0 || words > kMaxWords) return std::nullopt;
  if (words == 1 && !line.modified) {
    // A call looks the same, unless a body follows the closing bracket.
    cursor.SkipGroup('(', ')');
    const bool body = line.text.ends_with('{') && (cursor.At('{') || cursor.At(':'));
    if (!body || IsMacroName(name)) return std::nullopt;
  }
  return Named(name, Kind::kFunction);
}

}  // namespace

std::optional<Definition> ParseDefinition(std::string_view text) {
  Line line = {.text = Trim(text), .indented = !text.empty() && IsSpace(text.front())};
  Cursor cursor(line.text);
  if (cursor.Take("#")) {
    return cursor.Take("define ") ? Named(cursor.TakeName(), Kind::kValue) : std::nullopt;
  }
  if (!cursor.Take("case class") && !cursor.Take("@interface")) {
    while (cursor.AtName()) {
      const Cursor before = cursor;
      const std::string_view word = cursor.TakeName();
      std::optional<Definition> definition;
      switch (RoleOf(word)) {
        case Role::kModifier:
          if (word == "pub") cursor.SkipGroup('(', ')');
          cursor.SkipGroup('<', '>');
          std::ignore = cursor.Take("\"C\"");
          if (!cursor.AtName()) break;
          line.modified = true;
          continue;
        case Role::kValue:
          if (cursor.rest().starts_with("fn ") || cursor.rest().starts_with("enum ")) continue;
          std::ignore = cursor.Take("mut ");
          definition = Assignment(cursor, line);
          if (word != "const") return definition;
          break;
        case Role::kScope:
          // Ruby reopens its enclosing module in every file.
          if (cursor.AtName()) return Named(cursor.TakeQualifiedName(), Kind::kValue);
          break;
        case Role::kType:
          definition = AfterTypeKeyword(cursor, word, line);
          break;
        case Role::kFunction:
          return AfterFunctionKeyword(cursor, line);
        case Role::kStatement:
          return std::nullopt;
        case Role::kName:
          break;
      }
      if (!definition) definition = Assignment(before, line);
      return definition ? definition : Signature(before, line);
    }
    return std::nullopt;
  }
  return Named(cursor.TakeName(), Kind::kType);
}

}  // namespace discern::index
