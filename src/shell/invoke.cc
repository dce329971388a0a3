#include "shell/invoke.h"

#include <fmt/core.h>

#include <algorithm>

#include "shell/builtins.h"
#include "shell/interpreter.h"
#include "shell/scripts.h"
#include "shell/wrappers.h"

namespace discern::shell {
namespace {

// Whether the file at `word` can be taken for the program of that name.
bool IsInstalledProgram(Step& step, const Value& word) {
  const State& state = step.state();
  const std::string folder = step.Resolve(DirectoryName(word.text));
  const Place place = state.paths.PlaceOf(folder);
  if (state.written.contains(step.Resolve(word.text)) || place == Place::kScratch) return false;
  if (place != Place::kWorkspace) return IsOneOf(BaseName(folder), {"bin", "sbin", "shims"});
  if (!state.paths.IsListed("project-programs", folder + "/" + std::string(BaseName(word.text)))) {
    return false;
  }
  step.Add(Action::kRun, folder, place);
  return true;
}

Value CallFunction(Step& step, const std::string& name, WordSpan arguments, const Input& input) {
  State& state = step.state();
  if (std::ranges::find(state.running_functions, name) != state.running_functions.end()) {
    step.Unknown("calls itself");
    const std::string& body = state.functions[name];
    if (body.contains('|') || ReplaceAll(body, "&&", "").contains('&')) {
      step.Warn(Harm::kCatastrophic, "fork-bomb", "copies itself until the machine stalls");
    }
    return Value::Unknown();
  }
  const Scope before = state.scope;
  state.scope.SetPositionals({arguments.begin(), arguments.end()}, 1);
  state.running_functions.push_back(name);
  Value output = Interpret(state, std::string(state.functions[name]), input);
  state.running_functions.pop_back();
  state.scope.Merge(before);
  return output;
}

Value Invoke(Step& step, WordSpan words, const Input& input) {
  const Nesting nesting(step.state());
  if (!nesting) return Value::Unknown();
  const Value& first = words[0];
  const WordSpan arguments = words.subspan(1);
  if (input) step.origin |= input->origin;
  RefuseUnreadCode(step, first.origin);

  std::string name(BaseName(first.text));
  const Program* program =
      name.find_first_of("@$:") != std::string::npos ? nullptr : FindProgram(name);
  const Builtin builtin = FindBuiltin(name);
  const Builtin special = builtin != nullptr ? builtin : FindWrapper(name);
  const bool is_listed = program != nullptr || special != nullptr;
  if (step.state().functions.contains(first.text)) {
    Value output = CallFunction(step, first.text, arguments, input);
    // The definition may have been skipped, so a program of the same name is judged as well.
    if (!is_listed) return output;
  }
  if (first.text.contains('/') && first.IsKnown() && !first.is_glob &&
      !(is_listed && IsInstalledProgram(step, first))) {
    return RunFile(step, first, Language::kFromFile, arguments, input);
  }
  if (!is_listed && name.ends_with(".py"))
    return RunFile(step, first, Language::kPython, arguments, input);
  if (!is_listed || !first.IsKnown()) {
    const bool is_named = Display(name) == name && first.IsKnown();
    step.Unknown(is_named ? fmt::format("runs {}, which is not a known program", name)
                          : "runs a program whose name is not yet known");
    GuessAtUnlisted(step, words, input);
    return ApplyEntry(step, *FindProgram("@unlisted"), arguments, input);
  }
  return special != nullptr ? special(step, arguments, input)
                            : ApplyEntry(step, *program, arguments, input);
}

}  // namespace

Value InvokeWith(Step& step, WordSpan assignments, WordSpan words, const Input& input) {
  if (assignments.empty()) return Invoke(step, words, input);
  Scope& scope = step.state().scope;
  const Scope before = scope;
  std::vector<std::string> names;
  for (const Value& assignment : assignments) {
    if (assignment.text.starts_with("IFS=") && words[0].text == "read") continue;
    names.push_back(Assign(step, assignment));
    scope.exported.insert(names.back());
  }
  Value output = Invoke(step, words, input);
  scope.exported = before.exported;
  for (const std::string& name : names) {
    scope.variables.erase(name);
    if (const auto old = before.variables.find(name); old != before.variables.end()) {
      scope.variables.insert(*old);
    }
  }
  return output;
}

Value InvokeInner(Step& wrapper, WordSpan words, const Input& input, WordSpan assignments) {
  // `sudo` and `time` take assignments before the command too.
  Words all_assignments(assignments.begin(), assignments.end());
  for (; !words.empty() && IsAssignment(words[0].text); words = words.subspan(1)) {
    all_assignments.push_back(words[0]);
  }
  if (words.empty()) return {};
  State& state = wrapper.state();
  // These run the command in the shell itself, where a `cd` lasts.
  const std::string& name = wrapper.part().words.empty() ? "" : wrapper.part().words[0];
  std::optional<Subshell> subshell;
  if (!IsOneOf(name, {"command", "builtin", "time"})) subshell.emplace(state);
  state.scope.directories = wrapper.directories;

  std::string text;
  for (const Value& word : words) text.append(text.empty() ? "" : " ").append(word.text);
  Step step(state, text, words);
  Value output = InvokeWith(step, all_assignments, words, input);
  step.Finish(Value::Unknown());
  return output;
}

}  // namespace discern::shell
