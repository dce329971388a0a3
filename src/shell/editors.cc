// The scripts of sed, awk and ed, each of which can write files and start programs.

#include <algorithm>

#include "shell/languages.h"
#include "shell/patterns.h"
#include "shell/scripts.h"

namespace discern::shell {
namespace {

constexpr auto kNone = std::string_view::npos;

void Skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(characters)));
}

std::string_view TakeUntil(std::string_view& text, std::string_view ends) {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(taken.size());
  return taken;
}

enum class Brackets { kOrdinary, kHideDelimiter };

// Takes up to an unescaped `delimiter`, and drops that too.
std::string_view TakeDelimited(std::string_view& text, char delimiter,
                               Brackets brackets = Brackets::kOrdinary) {
  std::size_t i = 0;
  for (; i < text.size() && text[i] != delimiter; ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '[' && brackets == Brackets::kHideDelimiter) {
      const std::size_t first = i + (text.substr(i).starts_with("[^") ? 3 : 2);
      const std::size_t close = text.substr(0, first + 100).find(']', first);
      if (close != kNone) i = close;
    }
  }
  const std::string_view taken = text.substr(0, i);
  text.remove_prefix(std::min(text.size(), i + 1));
  return taken;
}

void SkipAddresses(std::string_view& script) {
  static constexpr std::string_view kAddress = " \t0123456789$,~+!.-\x02";
  for (Skip(script, kAddress); script.starts_with('/') || (script.size() > 1 && script[0] == '\\');
       Skip(script, kAddress)) {
    script.remove_prefix(script[0] == '\\' ? 1 : 0);
    const char delimiter = script[0];
    script.remove_prefix(1);
    TakeDelimited(script, delimiter, Brackets::kHideDelimiter);
    Skip(script, "IM");
  }
}

Value FileNamed(std::string_view& script) { return {std::string(Trim(TakeUntil(script, "\n")))}; }

void SkipSubstitution(std::string_view& script, char command) {
  if (script.empty()) return;
  const char delimiter = script[0];
  script.remove_prefix(1);
  TakeDelimited(script, delimiter, command == 's' ? Brackets::kHideDelimiter : Brackets::kOrdinary);
  TakeDelimited(script, delimiter);
  // The flags `e` and `w` are left to be read as the commands of the same name.
  Skip(script, "gpiImM0123456789");
}

// Whether a `/` after `previous` starts a pattern rather than a division.
bool StartsPattern(char previous) { return std::string_view("\n;{}(,~!&|=?:").contains(previous); }

}  // namespace

void CheckSed(Step& step, const Value& value) {
  if (!CanFollow(step, value)) return;
  std::string_view script = value.text;
  while (Skip(script, " \t\r\n;{}"), SkipAddresses(script), !script.empty()) {
    const char command = script[0];
    script.remove_prefix(1);
    if (command == 's' || command == 'y') {
      SkipSubstitution(script, command);
    } else if (command == 'a' || command == 'i' || command == 'c') {
      TakeDelimited(script, '\n');
    } else if (command == '#') {
      TakeUntil(script, "\n");
    } else if (std::string_view(":btT").contains(command)) {
      TakeUntil(script, ";\n");
    } else if (std::string_view("rRwW").contains(command)) {
      step.Touch(ToLower(command) == 'r' ? Action::kRead : Action::kWrite, FileNamed(script));
    } else if (command == 'e') {
      step.Unknown("has sed run commands");
      RunShell(step, FileNamed(script), {}, std::nullopt);
    } else if (!std::string_view("{}=dDgGhHlnNpPqQxzF;\n").contains(command)) {
      step.Unknown("has a sed script that was not understood");
      return;
    }
  }
}

void CheckAwk(Step& step, const Value& value) {
  if (!CanFollow(step, value)) return;
  std::string_view script = value.text;
  // The file or command named by the string that comes next.
  const auto next_string = [&] {
    Skip(script, " \t>(");
    if (!script.starts_with('"')) return Value::Unknown();
    script.remove_prefix(1);
    const Value text = {std::string(TakeDelimited(script, '"'))};
    Skip(script, " \t");
    return script.empty() || std::string_view(");}\n").contains(script[0]) ? text
                                                                           : Value::Unknown();
  };
  char previous = '\n';
  std::string_view statement;  // "print" or "getline" while its redirection may follow.
  int parentheses = 0;
  while (Skip(script, " \t"), !script.empty()) {
    const char c = script[0];
    if (IsNameCharacter(c)) {
      const std::string_view name(script.begin(),
                                  std::ranges::find_if_not(script, IsNameCharacter));
      script.remove_prefix(name.size());
      if (IsOneOf(name, {"print", "printf", "getline"})) {
        statement = name;
        parentheses = 0;
      } else if (name == "system") {
        step.Unknown("has awk run commands");
        RunShell(step, next_string(), {}, std::nullopt);
      } else if (name == "ARGV") {
        step.Unknown("has awk choose its own files");
      }
      previous = IsOneOf(name, {"print", "printf", "return", "else", "do", "case"}) ? '(' : c;
      continue;
    }
    script.remove_prefix(1);
    if (c == '"' || (c == '/' && StartsPattern(previous))) {
      TakeDelimited(script, c, c == '/' ? Brackets::kHideDelimiter : Brackets::kOrdinary);
    } else if (c == '#') {
      TakeUntil(script, "\n");
    } else if (c == '|' && script.starts_with('|')) {
      script.remove_prefix(1);
    } else if (c == '|' || c == '@') {
      step.Unknown("has awk run commands");
      RunShell(step, next_string(), {}, Value::Unknown(step.origin));
    } else if (c == '(' || c == ')') {
      parentheses += c == '(' ? 1 : -1;
    } else if (c == ';' || c == '}' || (c == '\n' && previous != ',' && previous != '\\')) {
      statement = {};
    } else if (parentheses == 0 && !statement.empty() &&
               c == (statement == "getline" ? '<' : '>')) {
      step.Touch(c == '<' ? Action::kRead : Action::kWrite, next_string());
    }
    previous = c;
  }
}

void CheckEd(Step& step, const Value& value) {
  if (!CanFollow(step, value)) return;
  bool in_text = false;
  for (std::string_view line : SplitLines(value.text)) {
    if (in_text) {
      in_text = line != ".";
      continue;
    }
    SkipAddresses(line);
    Skip(line, "%;");
    line = Trim(line);
    in_text = IsOneOf(line, {"a", "i", "c"});
    if (line.starts_with('s')) {
      line.remove_prefix(1);
      SkipSubstitution(line, 's');
    } else if (Matches("g/*/d", line) || Matches("m?*", line) || Matches("t?*", line)) {
      if (!line.contains('!')) line = {};
    }
    if (!in_text && !IsOneOf(line, {"", "w", "q", "wq", "Q", "d", "p", "n", "j", "u", "H", "x"})) {
      step.Unknown("has an ed script that does more than edit");
    }
  }
}

}  // namespace discern::shell
