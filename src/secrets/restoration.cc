#include "secrets/restoration.h"

#include <algorithm>
#include <deque>
#include <vector>

#include "secrets/characters.h"

namespace discern::secrets {
namespace {

bool IsShellSafe(char c) { return IsNameChar(c) || IsOneOf(c, "@%+=:/"); }

std::string Escaped(std::string_view value, std::string_view special) {
  std::string escaped;
  for (const char c : value) {
    if (special.contains(c)) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

// Follows a command just far enough to know how each place in it is quoted.
class ShellQuoting {
 public:
  explicit ShellQuoting(std::string_view command) : command_(command) {}

  // `value` as it must be written at `position`. Positions must not go back.
  std::string Quote(size_t position, std::string_view value) {
    while (at_ < position) Step();
    if (std::ranges::all_of(value, IsShellSafe)) return std::string(value);
    switch (contexts_.back()) {
      case Context::kSingle:
        return ReplaceAll(value, "'", R"('\'')");
      case Context::kDouble:
        return Escaped(value, "$`\"\\");
      case Context::kAnsi:
        return Escaped(value, "'\\");
      case Context::kDocument:
        return documents_.front().is_literal ? std::string(value) : Escaped(value, "$`\\");
      case Context::kComment:
        return ReplaceAll(value, "\n", "\n#");
      default:
        return "'" + ReplaceAll(value, "'", R"('\'')") + "'";
    }
  }

 private:
  enum class Context : std::uint8_t {
    kCommand,
    kBackticks,
    kSingle,
    kDouble,
    kAnsi,
    kComment,
    kDocument
  };
  struct Document {
    std::string delimiter;
    bool is_literal = false;
  };

  bool Take(std::string_view mark) {
    if (!command_.substr(at_).starts_with(mark)) return false;
    at_ += mark.size();
    return true;
  }

  bool Enter(std::string_view mark, Context context) {
    if (!Take(mark)) return false;
    contexts_.push_back(context);
    return true;
  }

  bool Leave(std::string_view mark) {
    if (contexts_.size() == 1 || !Take(mark)) return false;
    contexts_.pop_back();
    return true;
  }

  bool TakeEscape() {
    if (command_[at_] != '\\') return false;
    at_ += 2;
    return true;
  }

  bool TakeExpansion() {
    return TakeEscape() || Enter("$(", Context::kCommand) || Enter("`", Context::kBackticks);
  }

  bool TakeDocumentOperator() {
    if (Take("<<<")) return true;
    if (!Take("<<-") && !Take("<<")) return false;
    const size_t begin = SkipBlanks(command_, at_);
    at_ = SkipWhile(command_, begin, [](char c) { return !IsBreak(c) && !IsOneOf(c, ";|&<>()"); });
    Document document = {.delimiter = std::string(command_.substr(begin, at_ - begin))};
    document.is_literal =
        std::erase_if(document.delimiter, [](char c) { return IsOneOf(c, "'\"\\"); }) > 0;
    // Otherwise it was a shift in arithmetic.
    if (!std::ranges::all_of(document.delimiter, IsDigit))
      documents_.push_back(std::move(document));
    return true;
  }

  bool TakeDocumentEnd() {
    if (command_[at_ - 1] != '\n') return false;
    const size_t end = std::min(command_.find('\n', at_), command_.size());
    if (Trim(command_.substr(at_, end - at_)) != documents_.front().delimiter) return false;
    documents_.pop_front();
    contexts_.pop_back();
    at_ = end;
    return true;
  }

  bool StepInCommand() {
    const bool starts_word = IsBreak(At(command_, at_ - 1));
    return Leave(contexts_.back() == Context::kBackticks ? "`" : ")") || TakeExpansion() ||
           Enter("(", Context::kCommand) || Enter("$'", Context::kAnsi) ||
           Enter("'", Context::kSingle) || Enter("\"", Context::kDouble) ||
           (starts_word && Enter("#", Context::kComment)) || TakeDocumentOperator() ||
           (!documents_.empty() && !std::ranges::count(contexts_, Context::kDocument) &&
            Enter("\n", Context::kDocument));
  }

  bool StepInContext() {
    switch (contexts_.back()) {
      case Context::kSingle:
        return Leave("'");
      case Context::kDouble:
        return Leave("\"") || TakeExpansion();
      case Context::kAnsi:
        return Leave("'") || TakeEscape();
      case Context::kComment:
        if (command_[at_] != '\n') return false;
        contexts_.pop_back();
        return true;
      case Context::kDocument:
        return TakeDocumentEnd() || (!documents_.front().is_literal && TakeExpansion());
      default:
        return StepInCommand();
    }
  }

  void Step() {
    if (!StepInContext()) ++at_;
  }

  std::string_view command_;
  size_t at_ = 0;
  std::vector<Context> contexts_ = {Context::kCommand};
  std::deque<Document> documents_;  // Here-documents announced and not yet ended.
};

std::string AsPatchLines(std::string_view patch, size_t position, std::string_view value) {
  if (!value.contains('\n')) return std::string(value);
  const char mark = patch[patch.rfind('\n', position) + 1];
  return ReplaceAll(value, "\n", std::string{'\n', IsOneOf(mark, "+-") ? mark : ' '});
}

}  // namespace

std::string Restore(std::string_view text, Syntax syntax, const KnownValues& known,
                    const Speller& spell) {
  ShellQuoting shell(text);
  std::string restored;
  size_t copied = 0;
  for (const Placeholder& placeholder : FindPlaceholders(text)) {
    const std::optional<std::string_view> seen = known.ValueOf(placeholder.id);
    if (!seen) continue;
    const std::string value = spell ? spell(placeholder, *seen) : std::string(*seen);
    restored += text.substr(copied, placeholder.begin - copied);
    if (syntax == Syntax::kShell) {
      restored += shell.Quote(placeholder.begin, value);
    } else if (syntax == Syntax::kPatch) {
      restored += AsPatchLines(text, placeholder.begin, value);
    } else {
      restored += value;
    }
    copied = placeholder.begin + placeholder.text.size();
  }
  restored += text.substr(copied);
  return restored;
}

bool WouldMisread(std::string_view program, std::string_view word, std::string_view placeholder,
                  std::string_view value) {
  // By itself it is an argument, not part of a script or format.
  if (word == placeholder || !word.contains(placeholder)) return false;
  const auto holds = [&](std::string_view special) {
    return value.find_first_of(special) != std::string_view::npos;
  };
  if (IsListed(program, " sed gsed perl awk gawk ")) {
    const auto is_delimiter_in_both = [&](char c) {
      return value.contains(c) && std::ranges::count(word, c) >= 2;
    };
    return holds(program == "perl" ? "\\\n$@" : "\\\n&") ||
           std::ranges::any_of(std::string_view("/|#@,!~:\""), is_delimiter_in_both);
  }
  if (program == "printf") return (word.contains('\\') || word.contains('%')) && holds("%\\");
  if (IsListed(program, " sh bash zsh dash ssh eval su ")) {
    return !std::ranges::all_of(value, IsShellSafe);
  }
  const bool is_interpreter = program.starts_with("python") || IsListed(program, " node ruby php ");
  return is_interpreter && !word.starts_with('-') && holds("\\\n'\"");
}

}  // namespace discern::secrets
