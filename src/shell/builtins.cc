#include "shell/builtins.h"

#include <array>

#include "shell/arguments.h"
#include "shell/expand.h"
#include "shell/interpreter.h"
#include "shell/scripts.h"

namespace discern::shell {
namespace {

constexpr auto kNone = std::string_view::npos;

// Removes the leading options from `arguments` and returns their letters.
std::string TakeOptions(WordSpan& arguments) {
  std::string letters;
  for (; !arguments.empty() && Matches("-?*", arguments[0].text);
       arguments = arguments.subspan(1)) {
    letters += arguments[0].text;
  }
  return letters;
}

Value ChangeDirectory(Step& step, WordSpan arguments, const Input& /*input*/) {
  State& state = step.state();
  TakeOptions(arguments);
  Value target = arguments.empty() ? Value{state.paths.home()} : arguments[0];
  if (step.part().words[0] == "popd" || target.text == "-") {
    const auto previous = state.scope.variables.find("OLDPWD");
    target = previous == state.scope.variables.end() ? Value::Unknown() : previous->second;
  }
  if (target.is_glob) target = Value::Unknown();
  const Scope before = state.scope;
  state.scope.variables["OLDPWD"] =
      before.directories.size() == 1 ? Value{before.directories[0]} : Value::Unknown();
  state.scope.directories = step.Touch(Action::kList, target);
  if (state.scope.directories.empty()) state.scope.directories = before.directories;
  const std::string& entered = state.scope.directories[0];
  if (!IsDirectory(entered) && !state.written.contains(entered)) state.skipped.push_back(before);
  return {};
}

Value PrintDirectory(Step& step, WordSpan /*arguments*/, const Input& /*input*/) {
  step.Add(Action::kRead);
  return step.directories.size() == 1 ? Value{step.directories[0] + "\n"} : Value::Unknown();
}

Value Declare(Step& step, WordSpan arguments, const Input& /*input*/) {
  const std::string options = TakeOptions(arguments);
  const bool exports = step.part().words[0] == "export" || options.contains('x');
  if (options.contains('n')) step.Unknown("makes one variable stand for another");
  for (const Value& argument : arguments) {
    if (argument.text.starts_with(kAnything)) step.Unknown("sets a variable that is not yet known");
    const std::string name = IsAssignment(argument.text) ? Assign(step, argument) : argument.text;
    if (exports) step.state().scope.exported.insert(name);
    // The letter case of the value is changed.
    if (options.find_first_of("lu") != kNone) Assign(step, {name + "=" + kAnything});
  }
  return arguments.empty() ? Value::Unknown({.secret = true}) : Value();
}

Value Unset(Step& step, WordSpan arguments, const Input& /*input*/) {
  const bool functions = TakeOptions(arguments).contains('f');
  for (const Value& name : arguments) {
    step.state().functions.erase(name.text);
    if (HasLiveSubscript(name.text)) step.Unknown("has a subscript that the shell may run");
    if (!functions && !name.text.empty()) step.state().scope.variables[name.text] = {};
  }
  return {};
}

Value Read(Step& step, WordSpan arguments, const Input& input) {
  Value line = Value::Unknown(step.origin);
  if (input && Fields(input->text).size() == 1) line.text = Trim(input->text);
  const Arguments parsed = ParseArguments(*FindProgram("@read"), arguments);
  if (parsed.operands.size() > 1) line.text = kAnything;
  for (const Operand& name : parsed.operands)
    Assign(step, line.With(name.value.text + "=" + line.text));
  if (MatchRule(*FindProgram("@read"), parsed) == nullptr) step.Unknown("runs a callback");
  if (step.part().words[0] != "read" ||
      std::ranges::find(parsed.options, "-a", &Option::name) != parsed.options.end()) {
    std::erase_if(step.state().scope.variables,
                  [](const auto& entry) { return entry.first.ends_with("[@]"); });
  }
  return {};
}

// `shift` and `set --` change the positional parameters.
Value Set(Step& step, WordSpan arguments, const Input& /*input*/) {
  auto& variables = step.state().scope.variables;
  std::erase_if(variables,
                [](const auto& entry) { return IsDigit(entry.first[0]) || entry.first == "#"; });
  if (!arguments.empty() && arguments[0].text == "--")
    step.state().scope.SetPositionals({arguments.begin() + 1, arguments.end()}, 1);
  return arguments.empty() && step.part().words[0] == "set" ? Value::Unknown({.secret = true})
                                                            : Value();
}

void NoteSecretPrinted(Step& step, WordSpan arguments) {
  if (Joined(arguments).origin.secret) step.Unknown("prints a variable that may hold a credential");
  step.Add(Action::kRead);
}

Value Echo(Step& step, WordSpan arguments, const Input& /*input*/) {
  NoteSecretPrinted(step, arguments);
  std::string options;
  for (; !arguments.empty() && Matches("-?*", arguments[0].text) &&
         arguments[0].text.find_first_not_of("neE", 1) == kNone;
       arguments = arguments.subspan(1)) {
    options += arguments[0].text;
  }
  Value output = Joined(arguments);
  if (options.contains('e')) output.text = Unescape(output.text);
  if (!options.contains('n')) output.text += '\n';
  return output;
}

Value Format(State& state, std::string_view format, WordSpan values) {
  Value output;
  for (std::size_t used = 0, before = 1; used != before && state.Spend(format.size());) {
    before = used;
    for (std::string_view rest = format; !rest.empty();) {
      const std::size_t percent = std::min(rest.find('%'), rest.size());
      output.text += Unescape(rest.substr(0, percent));
      rest.remove_prefix(percent);
      const std::string_view directive =
          rest.substr(0, std::min(rest.size(), rest.find_first_not_of("0123456789.-+# ", 1)) + 1);
      rest.remove_prefix(directive.size());
      if (directive == "%%") output.text += '%';
      if (directive.empty() || directive == "%%" || used == values.size()) continue;
      const Value& value = values[used++];
      output += directive == "%s"
                    ? value
                    : value.With(directive == "%b" ? Unescape(value.text) : Value::Unknown().text);
    }
    if (used == values.size()) break;
  }
  return output;
}

Value Printf(Step& step, WordSpan arguments, const Input& /*input*/) {
  NoteSecretPrinted(step, arguments);
  if (!arguments.empty() && arguments[0].text.starts_with("-v")) {
    const std::string name = arguments[0].text == "-v" && arguments.size() > 1
                                 ? arguments[1].text
                                 : arguments[0].text.substr(2);
    Assign(step, {name + "=" + kAnything, step.origin});
    return {};
  }
  if (!arguments.empty() && arguments[0].text == "--") arguments = arguments.subspan(1);
  if (arguments.empty()) return {};
  Value output = Format(step.state(), arguments[0].text, arguments.subspan(1));
  output.origin |= arguments[0].origin;
  return output;
}

// Passes known text on, so that `cat <<END > script` and `cat script | sh` can be followed.
Value Cat(Step& step, WordSpan arguments, const Input& input) {
  const bool is_plain = TakeOptions(arguments).empty();
  Value output = arguments.empty() ? input.value_or(Value()) : Value();
  step.Add(Action::kRead);
  for (const Value& file : arguments) {
    step.Touch(Action::kRead, file);
    output += file.text == "-" ? input.value_or(Value()) : step.ContentOf(file);
    if (!step.state().Spend(output.text.size())) break;
  }
  output.origin |= step.origin;
  return is_plain ? output : Value::Unknown(output.origin);
}

Value Eval(Step& step, WordSpan arguments, const Input& input) {
  const Value script = Joined(arguments);
  return CanFollow(step, script) ? Interpret(step.state(), script.text, input) : Value::Unknown();
}

Value Source(Step& step, WordSpan arguments, const Input& input) {
  if (arguments.empty()) return {};
  return RunFile(step, arguments[0], Language::kSourcedShell, arguments.subspan(1), input);
}

constexpr auto kBuiltins = std::to_array<std::pair<std::string_view, Builtin>>({
    {"cd", ChangeDirectory},
    {"pushd", ChangeDirectory},
    {"popd", ChangeDirectory},
    {"pwd", PrintDirectory},
    {"export", Declare},
    {"declare", Declare},
    {"typeset", Declare},
    {"local", Declare},
    {"readonly", Declare},
    {"unset", Unset},
    {"read", Read},
    {"mapfile", Read},
    {"readarray", Read},
    {"set", Set},
    {"shift", Set},
    {"echo", Echo},
    {"printf", Printf},
    {"cat", Cat},
    {"eval", Eval},
    {"source", Source},
    {".", Source},
});

}  // namespace

Builtin FindBuiltin(std::string_view name) {
  const auto* found =
      std::ranges::find(kBuiltins, name, [](const auto& entry) { return entry.first; });
  return found == kBuiltins.end() ? nullptr : found->second;
}

bool IsAssignment(std::string_view word) {
  const std::string_view name = word.substr(0, word.find_first_of("=+["));
  return word.contains('=') && !name.empty() && !IsDigit(name[0]) &&
         std::ranges::all_of(name, IsNameCharacter);
}

bool HasLiveSubscript(std::string_view text) {
  const std::string_view subscript = text.substr(std::min(text.size(), text.find('[')));
  return subscript.contains("$(") || subscript.contains('`');
}

std::string Assign(Step& step, const Value& assignment) {
  const std::size_t equals = assignment.text.find('=');
  std::string name = assignment.text.substr(0, assignment.text.find_first_of("=+["));
  if (name.empty()) return "_";
  Value value = assignment.With(assignment.text.substr(equals + 1));
  if (HasLiveSubscript(assignment.text) || Display(name) != name) {
    step.Unknown("sets a variable to text that the shell may run");
  }
  auto& variables = step.state().scope.variables;
  if (name.size() != equals) {
    const auto old = variables.find(name);
    const bool appends = assignment.text[name.size()] == '+' && old != variables.end();
    value.text = appends ? old->second.text + value.text : Value::Unknown().text;
  }
  variables[name] = value;
  ApplySetting(step, "$", value.With(name + "=" + value.text));
  return name;
}

void ApplySetting(Step& step, std::string_view prefix, const Value& setting) {
  const std::size_t end = std::min(setting.text.size(), setting.text.find_first_of("= "));
  const std::string key = setting.text.substr(0, end);
  if (Display(key) != key) step.Unknown("has a setting that is not yet known");
  const Program* entry = FindProgram(std::string(prefix) + ToLower(key));
  if (entry == nullptr || step.state().depth > 20) {
    if (entry != nullptr) step.Unknown("is not known to be routine");
    return;
  }
  const Words words = {{"--"},
                       setting.With(setting.text.substr(std::min(setting.text.size(), end + 1)))};
  ApplyEntry(step, *entry, words, std::nullopt);
}

Value Joined(WordSpan words) {
  Value joined;
  for (const Value& word : words) {
    if (&word != words.data()) joined.text += ' ';
    joined += word;
  }
  return joined;
}

}  // namespace discern::shell
