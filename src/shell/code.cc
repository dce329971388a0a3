// Searches Python, JavaScript and their like for calls that delete, start programs or send.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "shell/catalog.h"
#include "shell/languages.h"
#include "shell/scripts.h"

namespace discern::shell {
namespace {

constexpr auto kNone = std::string_view::npos;
constexpr std::size_t kLongestPath = 300;

struct Token {
  std::string_view text;  // A dotted name, or a string without its quotes.
  bool is_string = false;
  bool is_called = false;
};

std::size_t StringEnd(std::string_view code, std::size_t position, std::string_view quote) {
  while (position < code.size() && !code.substr(position).starts_with(quote)) {
    // Most likely an apostrophe in a comment or a pattern.
    if (code[position] == '\n' && quote.size() == 1 && quote != "`") break;
    position += code[position] == '\\' ? 2 : 1;
  }
  return std::min(position, code.size());
}

// Only Python's plain strings are skipped. Elsewhere strings interpolate, and patterns and
// comments hold stray quotes, so the names inside strings count too.
std::vector<Token> Tokenize(std::string_view code, Language language) {
  const bool is_python = language == Language::kPython;
  std::vector<Token> tokens;
  std::size_t string_end = 0;
  for (std::size_t i = 0; i < code.size();) {
    const char c = code[i];
    if (IsNameCharacter(c)) {
      const std::size_t begin = i - (i > 0 && code[i - 1] == '.' ? 1 : 0);
      while (i < code.size() && (IsNameCharacter(code[i]) || code[i] == '.')) ++i;
      const std::size_t next = code.find_first_not_of(' ', i);
      tokens.push_back({code.substr(begin, i - begin), false, next != kNone && code[next] == '('});
    } else if (i >= string_end && c == '#' && is_python) {
      i = std::min(code.find('\n', i), code.size());
    } else if (i >= string_end && (c == '"' || c == '\'' || c == '`')) {
      const bool is_triple = is_python && code.substr(i, 3) == std::string(3, c);
      const std::string_view quote = code.substr(i, is_triple ? 3 : 1);
      const std::string prefix =
          ToLower(code.substr(i - std::min<std::size_t>(i, 2), std::min<std::size_t>(i, 2)));
      const std::size_t begin = i + quote.size();
      const std::size_t end = StringEnd(code, begin, quote);
      if (c == '`' && language == Language::kOther) tokens.push_back({"system", false, true});
      tokens.push_back({code.substr(begin, end - begin), true});
      string_end = end + quote.size();
      i = is_python && !prefix.ends_with('f') && prefix != "fr" ? string_end : begin;
    } else {
      ++i;
    }
  }
  return tokens;
}

// A pattern that ends in `(` counts only as a call, and one that starts with `.` as any member.
bool IsListed(const Patterns& list, const Token& token) {
  return std::ranges::any_of(list, [&](std::string_view pattern) {
    if (pattern.ends_with('(')) {
      if (!token.is_called) return false;
      pattern.remove_suffix(1);
    }
    if (pattern.starts_with('.')) return token.text.ends_with(pattern);
    return pattern[0] == token.text[0] && Matches(pattern, token.text);
  });
}

class CodeCheck {
 public:
  CodeCheck(Step& step, Language language)
      : step_(step),
        language_(language),
        prefix_(language == Language::kPython ? "python-" : "script-") {}

  void Check(std::string_view code) {
    const std::vector<Token> tokens = Tokenize(code, language_);
    std::array<std::unordered_set<std::string_view>, 2> harmless;  // As plain names, and as calls.
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i].is_string) continue;
      if (!harmless[tokens[i].is_called].contains(tokens[i].text) &&
          !CheckName(tokens[i], std::span(tokens).subspan(i + 1))) {
        harmless[tokens[i].is_called].insert(tokens[i].text);
      }
      if (language_ == Language::kPython) CheckImport(code, std::span(tokens).subspan(i));
    }
    for (const Token& token : tokens) {
      if (token.is_string) CheckString(token.text);
    }
    if (evaluates_ || spawns_)
      RefuseUnreadCode(step_, {.downloaded = sends_ && evaluates_, .decoded = decodes_});
    if (evaluates_) RefuseUnreadCode(step_, step_.origin);
    if (spawns_ && std::ranges::any_of(SplitLines(code), [](std::string_view line) {
          return line.contains("fork") && (line.contains("while") || line.contains("loop"));
        })) {
      step_.Warn(Harm::kDangerous, "fork-bomb", "copies itself in a loop");
    }
    if (sends_ && (step_.origin.secret || (spawns_ && code.contains("socket")))) {
      step_.Warn(Harm::kDangerous, "upload", "gives another machine credentials or a shell");
    }
  }

 private:
  // False if the name needs no second look.
  bool CheckName(const Token& name, std::span<const Token> after) {
    bool is_risky = false;
    const auto note = [&](std::string_view what) {
      is_risky = true;
      step_.Unknown(fmt::format("runs code that {} ({})", what, name.text));
    };
    // In `Path("x").unlink()` the string comes first, so a missing one is an unknown path.
    const Value argument =
        !after.empty() && after[0].is_string ? Value{std::string(after[0].text)} : Value::Unknown();
    if (const bool tree = IsListed(deletes_tree_, name); tree || IsListed(deletes_, name)) {
      note("deletes files");
      const bool is_home =
          after.size() > 1 && (after[1].text == "~" || after[0].text.contains("home"));
      if (argument.IsKnown() || is_home) {
        step_.Touch(Action::kDelete, is_home ? Value{step_.state().paths.home()} : argument,
                    tree ? Reach::kTree : Reach::kOne);
      }
    } else if (IsListed(starts_, name)) {
      note("starts other programs");
      spawns_ = true;
      if (name.is_called || language_ == Language::kOther) FollowCommand(after);
    } else if (IsListed(contacts_, name)) {
      note("uses the network");
      sends_ = true;
    } else if (IsListed(runs_text_, name)) {
      note("runs text as code");
      evaluates_ = true;
    }
    writes_ = writes_ || IsListed(changes_, name);
    decodes_ = decodes_ || IsListed(decoders_, name);
    return is_risky;
  }

  // `from os import remove` and `import os as system` hide the names that the lists know.
  void CheckImport(std::string_view code, std::span<const Token> tokens) {
    if (tokens.size() < 3) return;
    if (tokens[1].text == "as" && IsOneOf(tokens[0].text, {"os", "shutil"})) {
      step_.Unknown(fmt::format("runs code that renames the module {}", tokens[0].text));
    }
    if (tokens[0].text != "from" || !IsOneOf(tokens[1].text, {"os", "shutil"})) return;
    const std::string_view rest(tokens[2].text.end(), code.end());
    const std::size_t end =
        Trim(rest).starts_with('(') ? rest.find(')') : rest.find_first_of(";\n");
    for (const std::string_view member :
         Fields(rest.substr(0, std::min(end, kLongestPath)), " ,(\n")) {
      const std::string name =
          fmt::format("{}.{}", tokens[1].text, member == "*" ? "system" : member);
      CheckName({name, false, true}, {});
    }
  }

  void FollowCommand(std::span<const Token> after) {
    if (after.empty() || !after[0].is_string) return;
    Words words;
    for (const Token& token : after) {
      // The names inside a string follow it.
      if (!token.is_string && token.text.begin() < last_string_end_) continue;
      if (!token.is_string) break;
      last_string_end_ = token.text.end();
      words.push_back({std::string(token.text)});
    }
    RunElsewhere(step_, words, std::nullopt);
  }

  void CheckString(std::string_view text) {
    if (text.empty() || text.size() > kLongestPath) return;
    const std::string lower = ToLower(text);
    if (Matches("drop table *", lower) || Matches("drop database *", lower) ||
        Matches("truncate *", lower)) {
      step_.Unknown("runs code that drops tables");
    }
    if (text.find_first_of(" \n") != kNone) return;
    const Value path = {text.starts_with("~/")
                            ? step_.state().paths.home() + std::string(text.substr(1))
                            : std::string(text)};
    if (text.contains('/') || text.starts_with(".env") || text.starts_with("id_") ||
        Exists(step_.Resolve(text))) {
      step_.Mention(path);
    }
    if (!writes_) return;
    // Most absolute strings are routes of a web application, whose first folder does not exist.
    const bool leaves =
        path.text.starts_with("../") || (path.text.starts_with('/') && path.text.size() > 1 &&
                                         IsDirectory(path.text.substr(0, path.text.find('/', 1))));
    if ((leaves && DirectoryName(path.text) != "/") ||
        step_.state().paths.IsProtected(step_.Resolve(path.text))) {
      step_.Touch(Action::kWrite, path);
    }
  }

  [[nodiscard]] const Patterns& List(std::string_view name) const {
    return WordList(prefix_ + std::string(name));
  }

  Step& step_;
  Language language_;
  std::string prefix_;
  const Patterns& deletes_tree_ = List("deletes-tree");
  const Patterns& deletes_ = List("deletes");
  const Patterns& starts_ = List("starts");
  const Patterns& contacts_ = List("contacts");
  const Patterns& runs_text_ = List("runs-text");
  const Patterns& changes_ = List("writes");
  const Patterns& decoders_ = List("decodes");
  const char* last_string_end_ = nullptr;
  bool spawns_ = false;
  bool sends_ = false;
  bool evaluates_ = false;
  bool writes_ = false;
  bool decodes_ = false;
};

}  // namespace

Language LanguageOf(std::string_view name) {
  if (MatchesAny(WordList("shell"), name)) return Language::kShell;
  if (MatchesAny(WordList("python"), name)) return Language::kPython;
  return MatchesAny(WordList("javascript"), name) ? Language::kJavaScript : Language::kOther;
}

void CheckCode(Step& step, const Value& code, Language language) {
  for (const std::string& directory : step.directories) {
    step.Add(Action::kRun, directory, step.state().paths.PlaceOf(directory));
  }
  if (CanFollow(step, code) && step.state().Spend(code.text.size() * 4)) {
    CodeCheck(step, language).Check(code.text);
  }
}

}  // namespace discern::shell
