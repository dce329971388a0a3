#include "shell/effects.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "shell/arguments.h"
#include "shell/interpreter.h"
#include "shell/invoke.h"
#include "shell/languages.h"
#include "shell/scripts.h"

namespace discern::shell {
namespace {

template <typename Predicate>
bool AnyEffect(const Analysis& analysis, const Predicate& predicate) {
  return std::ranges::any_of(analysis.parts, [&](const Part& part) {
    return std::ranges::any_of(part.effects, predicate);
  });
}

Value PathFromTool(const State& state, std::string_view path) {
  const bool from_home = path == "~" || path.starts_with("~/");
  return {from_home ? state.paths.home() + std::string(path.substr(1)) : std::string(path)};
}

// "github_deleteRepo" gives "github", "delete" and "repo".
Words WordsOfName(std::string_view name) {
  Words words(1);
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool starts_word =
        !IsAlnum(name[i]) || (i > 0 && IsUpper(name[i]) && IsLower(name[i - 1]));
    if (starts_word && !words.back().text.empty()) words.emplace_back();
    if (IsAlnum(name[i])) words.back().text += ToLower(name[i]);
  }
  return words;
}

// A command's subcommands and operands as one text, and its options by their first names.
struct Spelling {
  std::string operands;
  std::vector<std::string> options;
};

Spelling Spell(const Program& program, std::span<const Value> words) {
  const Arguments arguments = ParseArguments(program, words);
  const Rule* rule = MatchRule(program, arguments);
  const bool continues = rule != nullptr && !rule->continue_as.empty() && !rule->leading.empty();
  const std::size_t end =
      continues ? arguments.operands[rule->leading.size() - 1].position + 1 : words.size();
  Spelling spelling =
      continues ? Spell(*FindProgram(rule->continue_as), words.subspan(end)) : Spelling();
  std::string operands;
  for (const Operand& operand : arguments.operands) {
    if (operand.position < end) operands += " " + operand.value.text;
  }
  spelling.operands.insert(0, operands);
  for (const Option& option : arguments.options) {
    if (option.position < end)
      spelling.options.push_back(option.name + "=" + option.value.value_or(Value()).text);
  }
  return spelling;
}

}  // namespace

bool Analysis::MaySendData() const {
  return !fault.empty() || AnyEffect(*this, [](const Effect& effect) {
    return effect.action != Action::kList && effect.action != Action::kRead &&
           effect.action != Action::kWrite && effect.action != Action::kDelete;
  });
}

std::vector<std::string> Analysis::Hosts() const {
  std::vector<std::string> hosts;
  for (const Part& part : parts) {
    for (const Effect& effect : part.effects) {
      const bool names_host = effect.action == Action::kFetch || effect.action == Action::kSend ||
                              effect.action == Action::kQuery;
      if (names_host && !effect.target.empty()) hosts.push_back(effect.target);
    }
  }
  std::ranges::sort(hosts);
  hosts.erase(std::ranges::unique(hosts).begin(), hosts.end());
  return hosts;
}

std::optional<std::vector<std::string>> Analysis::WrittenPaths() const {
  std::vector<std::string> paths;
  const bool is_open = !fault.empty() || AnyEffect(*this, [&](const Effect& effect) {
    if (effect.action == Action::kWrite) paths.push_back(effect.target);
    return effect.action == Action::kRun || effect.action == Action::kChange ||
           effect.action == Action::kUnknown ||
           (effect.action == Action::kWrite &&
            effect.target.find_first_of("*?[") != std::string::npos);
  });
  return is_open ? std::nullopt : std::optional(std::move(paths));
}

Analysis Analyze(std::string_view command, const Surroundings& surroundings) {
  if (command.size() > kMaxCommandBytes) {
    return {.fault = fmt::format("it is longer than {} KiB", kMaxCommandBytes / 1024)};
  }
  State state(surroundings);
  if (command.contains('\0')) state.Fault("it holds a NUL character");
  Interpret(state, command, std::nullopt);
  return std::move(state.analysis);
}

Part AnalyzeFileAccess(Action action, std::string_view path, const Surroundings& surroundings) {
  State state(surroundings);
  Step step(state, path);
  const Value word =
      PathFromTool(state, path.empty() || path == "-" ? "./" + std::string(path) : path);
  const bool is_search = action == Action::kRead && IsDirectory(step.Resolve(word.text));
  step.Touch(action, word, is_search ? Reach::kTree : Reach::kOne);
  return std::move(step.part());
}

Analysis AnalyzeToolCall(std::string_view tool, const std::vector<ToolArgument>& arguments,
                         const Surroundings& surroundings) {
  State state(surroundings);
  Step step(state, tool);
  step.Unknown("has effects that are not known");
  const Words name = WordsOfName(tool);
  ApplyEntry(step, *FindProgram("@unlisted"), name, std::nullopt);
  const bool changes = std::ranges::any_of(
      name, [](const Value& word) { return MatchesAny(WordList("tool-writes"), word.text); });
  for (const ToolArgument& argument : arguments) {
    const std::string key = ToLower(argument.name);
    if (argument.value.size() > kMaxCommandBytes) continue;
    if (MatchesAny(WordList("path-argument"), key)) {
      step.Touch(changes ? Action::kWrite : Action::kRead, PathFromTool(state, argument.value));
    } else if (MatchesAny(WordList("command-argument"), key)) {
      RunElsewhere(step, Words{{argument.value + " "}}, std::nullopt);
    } else if (MatchesAny(WordList("sql-argument"), key) &&
               (key != "query" || MatchesAny(WordList("database-tool"), ToLower(tool)))) {
      CheckSql(step, {argument.value});
    } else if (argument.value.starts_with('/') || argument.value.starts_with('~')) {
      step.Mention(PathFromTool(state, argument.value));
    }
  }
  return std::move(state.analysis);
}

bool Resembles(const Part& part, std::string_view pattern) {
  const bool is_open = pattern.ends_with(" *");
  const Patterns wanted = Fields(pattern.substr(0, pattern.size() - (is_open ? 2 : 0)));
  if (part.words.empty() || wanted.empty() || BaseName(wanted[0]) != part.words[0]) return false;
  const Program* program = FindProgram(part.words[0]);
  const auto spell = [&](const auto& words) {
    Words arguments;
    for (const auto& word : std::span(words).subspan(1)) arguments.push_back({std::string(word)});
    return Spell(program != nullptr ? *program : Program(), arguments);
  };
  const Spelling model = spell(wanted);
  const Spelling actual = spell(part.words);
  return (Matches(model.operands, actual.operands) ||
          (is_open && Matches(model.operands + " *", actual.operands))) &&
         std::ranges::all_of(model.options, [&](const std::string& option) {
           return std::ranges::any_of(actual.options, [&](const std::string& given) {
             return Matches(option.ends_with('=') ? option + "*" : option, given);
           });
         });
}

std::string_view Name(Action action) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"lists", "reads", "queries", "writes", "deletes", "runs",
                                       "fetches", "sends", "changes", "unknown"});
  return kNames.at(static_cast<std::size_t>(action));
}

std::string_view Name(Place place) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"none", "workspace", "disposable", "scratch", "outside", "unresolved"});
  return kNames.at(static_cast<std::size_t>(place));
}

}  // namespace discern::shell
