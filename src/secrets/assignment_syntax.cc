#include "secrets/assignment_syntax.h"

#include <algorithm>

#include "secrets/characters.h"

namespace discern::secrets {
namespace {

constexpr size_t kLongestValue = 8192;
constexpr size_t kAppPasswordLength = 19;

// The quote at `at`, with the backslashes or entity that nesting has given it; or empty.
std::string_view QuoteAt(std::string_view text, size_t at) {
  if (HasAt(text, at, "&quot;")) return text.substr(at, 6);
  const size_t mark = SkipWhile(text, at, [](char c) { return c == '\\'; }, 3);
  return IsQuote(At(text, mark)) ? text.substr(at, mark + 1 - at) : std::string_view();
}

// Whether `name=` follows, as between the parts of a query or connection string.
bool StartsPair(std::string_view text, size_t at) {
  const size_t end = SkipWhile(text, at, [](char c) { return IsWordChar(c) || c == ' '; }, 30);
  const auto is_inner_digit = [&](size_t i) {
    return IsDigit(text[i]) && IsAlpha(At(text, i + 1));
  };
  for (size_t i = at; i < end; ++i) {
    if (is_inner_digit(i)) return false;
  }
  if (text[at - 1] == ',' && end > at && At(text, end) == ':') return true;
  return end - at >= 2 && At(text, end) == '=' && !IsBreak(At(text, end + 1));
}

size_t BareEnd(std::string_view text, size_t begin) {
  size_t end = begin;
  for (; end < begin + kLongestValue && !IsBreak(At(text, end)); ++end) {
    const char c = text[end];
    const char next = At(text, end + 1);
    if ((IsQuote(c) && !IsAlnum(next)) || (c == ',' && IsQuote(next))) break;
    if (c == '\\' && IsOneOf(next, "nrt\"")) break;
    if (c == '<' && (next == '/' || HasAt(text, end, "<br"))) break;
    if (IsOneOf(c, "&;,") && (StartsPair(text, end + 1) || HasAt(text, end, "&amp;"))) break;
    // Chinese and Japanese sentences go on without a space.
    if (HasAt(text, end, "\xE3\x80") || HasAt(text, end, "\xEF\xBC")) break;
  }
  return end;
}

size_t WithoutClosingPunctuation(std::string_view text, size_t begin, size_t end) {
  constexpr std::string_view kClosers = ")]}";
  constexpr std::string_view kOpeners = "([{";
  for (int trimmed = 0; end > begin && trimmed < 8; --end, ++trimmed) {
    const size_t bracket = kClosers.find(text[end - 1]);
    const bool is_unopened = bracket != std::string_view::npos &&
                             !text.substr(begin, end - begin).contains(kOpeners[bracket]);
    if (!is_unopened && !IsOneOf(text[end - 1], ",;.:")) break;
  }
  return end;
}

// Past `=`, `:`, `:=`, `=>` and the like; `at` if there is none.
size_t SkipOperator(std::string_view text, size_t at) {
  for (const std::string_view other : {"===", "::"}) {
    if (HasAt(text, at, other)) return at;
  }
  for (const std::string_view mark : {":=", "=>", "?=", "||=", "<-", "->", "=", ":", "："}) {
    if (HasAt(text, at, mark) && !HasAt(text, at, "==")) return at + mark.size();
  }
  return at;
}

// Past the type and `=` of `password: str = "…"` or `password string = "…"`; else `at`.
size_t SkipType(std::string_view text, size_t at) {
  const auto is_type_char = [](char c) { return IsWordChar(c) || IsOneOf(c, "&[]<>?"); };
  const size_t type_end = SkipWhile(text, at, is_type_char, 24);
  if (type_end == at || !HasAt(text, type_end, " = ")) return at;
  return type_end + 3;
}

// Past the `value:` that follows a name given as data, on this line or the next; else `at`.
size_t SkipValueLabel(std::string_view text, size_t at) {
  const std::string_view window = text.substr(at, 72);
  if (HasAt(window, 0, "</key>")) {
    const size_t string = window.find("<string>");
    return string == std::string_view::npos ? at : at + string + 8;
  }
  // What may come between: punctuation, white space and a line number.
  size_t label = SkipWhile(window, 0, [](char c) { return !IsAlpha(c) && !IsOneOf(c, "=(-"); });
  if (At(window, label - 1) == '\\')
    label = SkipWhile(window, label + 1, [](char c) { return !IsAlpha(c); });
  const size_t label_end = SkipWhile(window, label, IsAlpha);
  const std::string word = ToLower(window.substr(label, label_end - label));
  if (!IsListed(word, " value default parametervalue ")) return at;
  const size_t mark = SkipBlanks(text, at + label_end + QuoteAt(text, at + label_end).size());
  const size_t value = At(text, mark) == '>' ? mark + 1 : SkipOperator(text, mark);
  return value == mark ? at : SkipBlanks(text, value);
}

bool FollowsWord(std::string_view text, size_t at, std::string_view words) {
  if (At(text, at - 1) != ' ') return false;
  const size_t begin = SkipBackWhile(text, at - 1, IsAlpha, 8);
  return IsListed(text.substr(begin, at - 1 - begin), words);
}

// Google's are four groups of four letters, and `printenv` shows them without quotes.
bool IsAppPassword(std::string_view text, size_t at) {
  for (size_t i = 0; i < kAppPasswordLength; ++i) {
    if (i % 5 == 4 ? At(text, at + i) != ' ' : !IsLower(At(text, at + i))) return false;
  }
  return IsLineEnd(At(text, at + kAppPasswordLength));
}

// `db_password=value` or `password: longlowercase`, with nothing after it: a line of a settings
// file, where a plain word is the value itself and not a variable.
bool IsSettingsLine(std::string_view text, Span name, Span value, bool is_tight) {
  const std::string lower = ToLower(name.In(text));
  if (!IsLineEnd(At(text, value.end)) || !lower.ends_with("password")) return false;
  if (is_tight) return IsLineEnd(At(text, name.begin - 1));
  return text[name.end] == ':' && value.end - value.begin >= 10 &&
         std::ranges::all_of(value.In(text), IsLower) && !value.In(text).contains("pass");
}

Assignment Bound(std::string_view text, size_t at, Binding if_bare, Binding if_quoted) {
  Assignment assignment = ParseValue(text, at);
  assignment.binding = assignment.is_quoted ? if_quoted : if_bare;
  return assignment;
}

Assignment ParseAfterOperator(std::string_view text, Span name, size_t mark, size_t after) {
  size_t at = SkipBlanks(text, after);
  if (HasAt(text, at, "** ")) at += 3;
  if (HasAt(text, name.begin - 2, "${") && HasAt(text, mark, ":-")) ++at;
  if (text[mark] == ':') at = SkipType(text, at);
  // A YAML block, or a long literal that a formatter has moved to its own line.
  const size_t opener_end = SkipWhile(text, at, [](char c) { return IsOneOf(c, "|>-(\\"); }, 2);
  if (IsLineEnd(At(text, opener_end))) {
    const size_t next = SkipWhile(text, opener_end, IsBreak, 80);
    const bool goes_on = IsQuote(At(text, next)) || IsOneOf(At(text, at), "|>");
    return goes_on ? Bound(text, next, Binding::kLoose, Binding::kLoose) : Assignment{};
  }
  // After a quoted key, as in JSON, what is not a string is a number, a structure or a variable.
  if (text[mark] == ':' && IsQuote(text[mark - 1])) {
    Assignment assignment = Bound(text, at, Binding::kSetting, Binding::kLiteral);
    const std::string_view value = assignment.value.In(text);
    const bool is_data =
        !assignment.is_quoted && (!IsLineEnd(At(text, assignment.value.end)) ||
                                  value.find_first_of(",{}[]") != std::string_view::npos ||
                                  std::ranges::all_of(value, IsDigit));
    return is_data ? Assignment{} : assignment;
  }
  const bool is_upper = std::ranges::none_of(name.In(text), IsLower);
  const bool is_tight = text[mark] == '=' && at == after && !IsBreak(text[mark - 1]);
  if (is_upper && is_tight) {
    Assignment assignment = Bound(text, at, Binding::kEnvironment, Binding::kEnvironment);
    // On a line of its own, as `printenv` gives it, a value may hold any character.
    const size_t word_end = SkipWhile(text, at, [](char c) { return !IsBreak(c); }, kLongestValue);
    const bool fills_line = IsLineEnd(At(text, name.begin - 1)) && IsLineEnd(At(text, word_end)) &&
                            !text.substr(at, word_end - at).contains("\\n") &&
                            !IsOneOf(At(text, word_end - 1), ",;\"'>");
    const size_t bare_end = fills_line ? word_end : BareEnd(text, at);
    if (assignment.is_quoted) {
      if (IsOneOf(At(text, assignment.value.end + 1), ",)")) assignment.binding = Binding::kLiteral;
    } else if (IsLineEnd(At(text, bare_end)) && !IsOneOf(At(text, bare_end - 1), ",;") &&
               !IsOneOf(At(text, name.begin - 1), "([{")) {
      assignment.value.end = bare_end;  // Here even a closing bracket is part of the value.
    } else if (IsAppPassword(text, at)) {
      assignment.value.end = at + kAppPasswordLength;
    }
    return assignment;
  }
  // Compose files and CI workflows give their variables as YAML.
  if (is_upper && mark == name.end && text[mark] == ':' && at > after) {
    Assignment assignment = ParseValue(text, at);
    const bool ends_line =
        IsLineEnd(At(text, assignment.value.end + (assignment.is_quoted ? 1 : 0)));
    if (ends_line && name.In(text).contains('_')) {
      assignment.binding = Binding::kEnvironment;
      return assignment;
    }
  }
  Assignment assignment = Bound(text, at, Binding::kSetting,
                                text[name.begin] == '-' ? Binding::kSetting : Binding::kLiteral);
  if (IsSettingsLine(text, name, assignment.value, is_tight))
    assignment.binding = Binding::kEnvironment;
  return assignment;
}

}  // namespace

Assignment ParseValue(std::string_view text, size_t at) {
  at = std::min(at, text.size());
  // Python's and C#'s string prefixes.
  if (IsOneOf(At(text, at), "bru@") && IsQuote(At(text, at + 1))) ++at;
  const std::string_view quote = QuoteAt(text, at);
  if (quote.empty()) {
    return {.value = {at, WithoutClosingPunctuation(text, at, BareEnd(text, at))}};
  }
  const size_t begin = at + quote.size();
  size_t end = begin;
  for (; end < begin + kLongestValue && !IsLineEnd(At(text, end)); ++end) {
    if (text.substr(end).starts_with(quote)) return {.value = {begin, end}, .is_quoted = true};
    if (text[end] == '\\' && quote.size() == 1 && !IsLineEnd(At(text, end + 1))) ++end;
  }
  // Cut off by a limit on output; or the quote closes a string that the name lay in.
  return {.value = {begin, WithoutClosingPunctuation(text, begin, BareEnd(text, begin))}};
}

std::optional<Assignment> ParseAssignment(std::string_view text, Span name) {
  const char before = At(text, name.begin - 1);
  // One field of many, as in an ARN.
  if (before == ':' && At(text, name.end) == ':' && IsAlnum(At(text, name.end + 1)))
    return std::nullopt;
  const bool is_quoted_name = IsQuote(before) || HasAt(text, name.begin - 6, "&quot;");
  size_t at = name.end;
  if (is_quoted_name) at += QuoteAt(text, at).size();
  at = SkipWhile(text, at, [](char c) { return IsOneOf(c, "[]*"); }, 2);
  const size_t mark = SkipBlanks(text, at);
  const char next = At(text, mark);

  if (const size_t value = SkipValueLabel(text, at); value != at && next != ':') {
    return Bound(text, value, Binding::kSetting, Binding::kLiteral);
  }
  if (const size_t after = SkipOperator(text, mark); after != mark) {
    return ParseAfterOperator(text, name, mark, after);
  }
  if (before == '<' && next == '>') {
    const size_t end =
        SkipWhile(text, mark + 1, [](char c) { return c != '<' && !IsBreak(c); }, kLongestValue);
    return Assignment{Binding::kSetting, {mark + 1, end}, true};
  }
  if (is_quoted_name && at > name.end && (next == ',' || next == ')')) {
    // `getenv("NAME", "default")`, `env("NAME") || "default"`; but not a list of names.
    const size_t value = SkipWhile(text, mark + 1, [](char c) { return IsOneOf(c, " |?"); }, 5);
    const bool is_call = text.substr(0, name.begin - 1).ends_with('(');
    if (!is_call || !IsQuote(At(text, value))) return std::nullopt;
    return Bound(text, value, Binding::kLiteral, Binding::kLiteral);
  }
  if ((next == '(' && IsQuote(At(text, mark + 1))) || HasAt(text, mark, "|| ") ||
      HasAt(text, mark, "?? ")) {
    const Assignment assignment =
        Bound(text, mark + (next == '(' ? 1 : 3), Binding::kLoose, Binding::kLiteral);
    return assignment.is_quoted ? std::optional(assignment) : std::nullopt;
  }
  if (mark == at || IsLineEnd(next)) return std::nullopt;
  if (const size_t value = SkipType(text, mark); value != mark) {
    return Bound(text, value, Binding::kLoose, Binding::kLiteral);
  }
  if (text[name.begin] == '-' || FollowsWord(text, name.begin, " ENV set setx setenv ") ||
      IsListed(name.In(text), " requirepass masterauth ") ||
      (name.In(text) == "PASSWORD" && next == '\'')) {
    return next == '-' ? std::nullopt
                       : std::optional(Bound(text, mark, Binding::kSetting, Binding::kSetting));
  }
  for (const std::string_view link : {"is: ", "is ", "was ", "to ", "| ", "│ "}) {
    if (HasAt(text, mark, link)) {
      return Bound(text, SkipBlanks(text, mark + link.size()), Binding::kLoose, Binding::kLoose);
    }
  }
  return Bound(text, mark, Binding::kLoose, Binding::kLoose);
}

}  // namespace discern::secrets
