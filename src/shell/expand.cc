#include "shell/expand.h"

#include <charconv>

#include "base/utf8.h"
#include "shell/catalog.h"
#include "shell/interpreter.h"

namespace discern::shell {
namespace {

constexpr auto kNone = std::string_view::npos;

constexpr char kBreak = '\x10';
constexpr char kOpen = '\x11';
constexpr char kComma = '\x12';
constexpr char kClose = '\x13';
constexpr char kTilde = '\x14';
constexpr char kWildcard = '\x15';  // Precedes an unquoted `*`, `?` or `[`.
constexpr char kQuote = '\x16';     // Keeps `""` a word.
constexpr std::string_view kActive = "{,}~";

void AppendLiteral(std::string_view text, std::string& marked) {
  for (const char c : text) marked += c >= kBreak && c <= kQuote ? kAnything : c;
}

std::string_view Take(std::string_view& text, std::size_t count) {
  const std::string_view taken = text.substr(0, count);
  text.remove_prefix(taken.size());
  return taken;
}

// Takes up to the first `end` that no backslash escapes, and drops that too.
std::string_view TakeUntilUnescaped(std::string_view& text, char end) {
  std::size_t length = 0;
  while (length < text.size() && text[length] != end) length += text[length] == '\\' ? 2 : 1;
  const std::string_view taken = Take(text, length);
  Take(text, 1);
  return taken;
}

std::size_t NameLength(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, IsNameCharacter) - text.begin());
}

// The brace that closes the one before `text`, outside quotes.
std::size_t ClosingBrace(std::string_view text) {
  int open = 1;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && quote != '\'') {
      ++i;
    } else if (quote != 0 || c == '"' || c == '\'') {
      quote = quote == 0 ? c : (quote == c ? '\0' : quote);
    } else if (c == '{' || c == '}') {
      open += c == '{' ? 1 : -1;
      if (open == 0) return i;
    }
  }
  return kNone;
}

}  // namespace

std::string Unescape(std::string_view text) {
  static constexpr std::string_view kLetters = "abefnrtv\\'\"";
  static constexpr std::string_view kMeanings = "\a\b\x1b\f\n\r\t\v\\'\"";
  std::string plain;
  while (!text.empty()) {
    plain += Take(text, text.find('\\'));
    if (text.size() < 2) return plain + std::string(text);
    const char kind = text[1];
    if (const std::size_t letter = kLetters.find(kind); letter != kNone) {
      plain += kMeanings[letter];
      Take(text, 2);
      continue;
    }
    const bool is_hex = kind == 'x' || kind == 'u' || kind == 'U';
    const std::size_t width = kind == 'x' ? 2 : (kind == 'u' ? 4 : (kind == 'U' ? 8 : 3));
    const std::string_view digits = text.substr(is_hex ? 2 : 1, width);
    unsigned code = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, is_hex ? 16 : 8);
    if (error != std::errc()) {
      plain += Take(text, 2);
      continue;
    }
    AppendCodePoint(plain, code == 0 || code > 0x10FFFF ? char32_t{kAnything} : code);
    text = {end, text.end()};
  }
  return plain;
}

void Expander::AppendWords(std::string_view text, Words& words) {
  Value marked;
  Scan(text, Quoting::kNone, marked);
  ExpandBraces(marked, words);
}

Value Expander::Whole(std::string_view text) {
  Value marked;
  Scan(text, Quoting::kUnsplit, marked);
  return Unmark(marked.text, marked.origin);
}

Value Expander::HereDocument(std::string_view text) {
  Value marked;
  Scan(text, Quoting::kHereDocument, marked);
  return Unmark(marked.text, marked.origin);
}

void Expander::Scan(std::string_view& text, Quoting quoting, Value& marked) {
  const bool quoted = quoting == Quoting::kDouble || quoting == Quoting::kHereDocument;
  while (!text.empty()) {
    const char c = Take(text, 1)[0];
    if (c == '\\' && !text.empty()) {
      const bool escapes = !quoted || std::string_view("$`\\\n").contains(text[0]) ||
                           (text[0] == '"' && quoting == Quoting::kDouble);
      const std::string_view literal = escapes ? Take(text, 1) : "\\";
      if (literal != "\n") AppendLiteral(literal, marked.text);
    } else if (c == '$') {
      ScanDollar(text, quoting, marked);
    } else if (c == '`') {
      AppendExpansion(ScanBackquotes(text), quoting, marked);
    } else if (c == '"' && quoting == Quoting::kDouble) {
      return;
    } else if (quoted) {
      AppendLiteral({&c, 1}, marked.text);
    } else if (c == '"') {
      // With no arguments, "$@" is no word at all.
      if (!text.starts_with("$@\"")) marked.text += kQuote;
      Scan(text, Quoting::kDouble, marked);
    } else if (c == '\'') {
      marked.text += kQuote;
      AppendLiteral(Take(text, text.find('\'')), marked.text);
      Take(text, 1);
    } else if ((c == '<' || c == '>') && text.starts_with('(')) {
      const Value printed = ScanParentheses(text);
      const std::string pipe = "/dev/fd/" + std::to_string(100 + state_.written.size());
      state_.written[pipe] = printed;
      marked.text += pipe;
    } else if (const std::size_t active = kActive.find(c); active != kNone) {
      marked.text += static_cast<char>(kOpen + active);
    } else {
      if (c == '\n' && quoting == Quoting::kNone) state_.Fault("a line break was misread");
      if (c == '*' || c == '?' || c == '[') marked.text += kWildcard;
      AppendLiteral({&c, 1}, marked.text);
    }
  }
}

void Expander::ScanDollar(std::string_view& text, Quoting quoting, Value& marked) {
  const bool quoted = quoting == Quoting::kDouble || quoting == Quoting::kHereDocument;
  if (text.starts_with("\\\n")) state_.Fault("it breaks a line after a `$`");
  const char next = text.empty() ? ' ' : text[0];
  if (next == '(') {
    AppendExpansion(ScanParentheses(text), quoting, marked);
  } else if (next == '{') {
    ScanBraces(text, quoting, marked);
  } else if (next == '\'' && !quoted) {
    Take(text, 1);
    marked.text += kQuote;
    AppendLiteral(Unescape(TakeUntilUnescaped(text, '\'')), marked.text);
  } else if (IsDigit(next) || std::string_view("@*#?$!-").contains(next)) {
    AppendVariable(Take(text, 1), quoting, marked);
  } else if (IsNameCharacter(next)) {
    AppendVariable(Take(text, NameLength(text)), quoting, marked);
  } else if (next != '"' || quoted) {
    marked.text += '$';
  }
}

void Expander::ScanBraces(std::string_view& text, Quoting quoting, Value& marked) {
  const Nesting nesting(state_);
  Take(text, 1);
  const std::size_t end = nesting ? ClosingBrace(text) : kNone;
  if (end == kNone) {
    state_.Fault("it has a `${` with no end");
    text = {};
    return;
  }
  std::string_view rest = Take(text, end);
  Take(text, 1);
  const std::string_view name = Take(rest, rest == "@" ? 1 : NameLength(rest));
  if (rest.empty() || rest.starts_with(":?") || rest.starts_with('?')) {
    (void)HereDocument(rest);
    AppendVariable(name, quoting, marked);
    return;
  }
  if (rest == "[@]") {
    AppendExpansion(Variable(std::string(name) + "[@]"), Quoting::kNone, marked);
    return;
  }
  if (rest.ends_with("@P")) state_.Fault("it runs a variable as a prompt");
  const Value variable = Variable(name);
  const std::size_t skip = rest.starts_with(':') ? 1 : 0;
  const bool has_default = rest.substr(skip).starts_with('-') || rest.substr(skip).starts_with('=');
  // Single quotes hide nothing here when the whole stands in double quotes.
  Value result = HereDocument(rest);
  result.origin |= variable.origin;
  const bool trims_end = rest.starts_with('%');
  const std::string suffix = trims_end ? result.text.substr(1) : "";
  if ((has_default && variable.IsKnown() && !variable.text.empty()) ||
      (trims_end && variable.text.ends_with(kSomeName))) {
    result.text = variable.text;
  } else if (name.empty() && rest.starts_with('#')) {
    result.text = kSomeName;
  } else if (trims_end && variable.text.ends_with(suffix) && suffix.find_first_of("*?[") == kNone) {
    result.text = variable.text.substr(0, variable.text.size() - suffix.size());
  } else {
    result.text = kAnything;
    if (has_default && rest[skip] == '=') state_.scope.variables[std::string(name)] = result;
  }
  AppendExpansion(result, quoting, marked);
}

Value Expander::ScanParentheses(std::string_view& text) {
  const Nesting nesting(state_);
  const Node* node = tree_.SubstitutionAt(text.data());
  if (!nesting || node == nullptr || node->text.end() > text.end()) {
    state_.Fault("it has a substitution that could not be parsed");
    return Value::Unknown();
  }
  const std::string_view body = {text.begin(), node->text.end()};
  text.remove_prefix(body.size());
  if (body.starts_with("((") && body.ends_with("))")) {
    return {Value::SomeName().text, HereDocument(body).origin};
  }
  return substitute_(*node);
}

Value Expander::ScanBackquotes(std::string_view& text) {
  std::string script(TakeUntilUnescaped(text, '`'));
  for (std::size_t i = 0; i + 1 < script.size(); ++i) {
    if (script[i] == '\\' && std::string_view("$`\\").contains(script[i + 1])) script.erase(i, 1);
  }
  const Subshell subshell(state_);
  Value printed = Interpret(state_, script, std::nullopt);
  printed.text.resize(printed.text.find_last_not_of('\n') + 1);
  return printed;
}

Value Expander::Variable(std::string_view name) const {
  const Scope& scope = state_.scope;
  if (const auto found = scope.variables.find(name); found != scope.variables.end()) {
    return found->second;
  }
  if (name == "HOME") return {state_.paths.home()};
  if (name == "TMPDIR") return {"/tmp"};
  if (name == "PWD" && scope.directories.size() == 1) return {scope.directories[0]};
  if (IsOneOf(name, {"?", "$", "!", "#", "RANDOM", "UID", "USER", "SECONDS", "LINENO"})) {
    return Value::SomeName();
  }
  return Value::Unknown({.secret = MatchesAny(WordList("secret-variable"), ToLower(name))});
}

void Expander::AppendVariable(std::string_view name, Quoting quoting, Value& marked) {
  const Value count = name == "@" ? Variable("#") : Value::Unknown();
  std::size_t last = 0;
  if (std::from_chars(count.text.data(), count.text.data() + count.text.size(), last).ec !=
      std::errc()) {
    AppendExpansion(Variable(name), quoting, marked);
    return;
  }
  for (std::size_t i = 1; i <= last && state_.Spend(1); ++i) {
    if (i > 1) marked.text += kBreak;
    AppendExpansion(Variable(std::to_string(i)), quoting, marked);
  }
}

void Expander::AppendExpansion(const Value& value, Quoting quoting, Value& marked) {
  marked.origin |= value.origin;
  if (!state_.Spend(value.text.size())) return;
  const bool splits = quoting == Quoting::kNone;
  for (const char c : value.text) {
    if (splits && (c == ' ' || c == '\t' || c == '\n')) {
      marked.text += kBreak;
      continue;
    }
    if ((splits || value.is_glob) && (c == '*' || c == '?' || c == '[')) marked.text += kWildcard;
    AppendLiteral({&c, 1}, marked.text);
  }
}

Value Expander::Unmark(std::string_view marked, Origin origin) const {
  Value word = {.origin = origin};
  while (!marked.empty()) {
    const char c = Take(marked, 1)[0];
    if (c == kTilde && (word.text.empty() || word.text.ends_with('='))) {
      const std::string_view user =
          Take(marked, marked.starts_with('+') || marked.starts_with('-') ? 1 : NameLength(marked));
      if (user.empty()) {
        word.text += Variable("HOME").text;
      } else if (!IsAlpha(user[0])) {
        word.text += Variable(user == "+" ? "PWD" : "OLDPWD").text;
      } else {
        word.text.append(user == "root" ? "/" : "/home/").append(user);
      }
    } else if (c >= kOpen && c <= kTilde) {
      word.text += kActive[static_cast<std::size_t>(c - kOpen)];
    } else if (c == kWildcard) {
      word.is_glob = true;
    } else if (c != kQuote) {
      word.text += c == kBreak ? ' ' : c;
    }
  }
  return word;
}

void Expander::ExpandBraces(const Value& marked, Words& words) {
  const std::string& text = marked.text;
  if (!state_.Spend(text.size())) return;
  // The first closing brace belongs to an innermost pair.
  const std::size_t close = text.find(kClose, text.find(kOpen));
  if (close == kNone) {
    for (const std::string_view field : Fields(text, {&kBreak, 1})) {
      words.push_back(Unmark(field, marked.origin));
    }
    return;
  }
  const Nesting nesting(state_);
  if (!nesting) return;
  const std::size_t open = text.rfind(kOpen, close);
  std::string inside = text.substr(open + 1, close - open - 1);
  if (!inside.contains(kComma)) {
    const bool is_numbers = inside.find_first_not_of("0123456789.-") == kNone;
    const Value range = is_numbers ? Value::SomeName() : Value::Unknown();
    inside = Matches("*?..?*", inside) ? range.text : "{" + inside + "}";
  }
  for (const std::string_view choice : Split(inside, kComma)) {
    ExpandBraces(marked.With(text.substr(0, open).append(choice).append(text, close + 1)), words);
  }
}

}  // namespace discern::shell
