#include "shell/wrappers.h"

#include <algorithm>

#include "shell/arguments.h"
#include "shell/scripts.h"

namespace discern::shell {
namespace {

constexpr std::size_t kMaxNameFilters = 16;

const Option* FindOption(const Arguments& arguments, std::string_view name) {
  const auto found = std::ranges::find(arguments.options, name, &Option::name);
  return found == arguments.options.end() ? nullptr : &*found;
}

// Applies `entry` to the options, and returns the command that follows them.
WordSpan CommandAfterOptions(Step& step, const Program& entry, const Arguments& parsed,
                             WordSpan arguments) {
  const std::size_t start =
      parsed.operands.empty() ? arguments.size() : parsed.operands[0].position;
  ApplyEntry(step, entry, arguments.first(start), std::nullopt);
  return arguments.subspan(start);
}

Words Substituted(WordSpan command, std::string_view placeholder, const Value& item) {
  Words words(command.begin(), command.end());
  for (Value& word : words) {
    if (!word.text.contains(placeholder)) continue;
    word.text = ReplaceAll(word.text, placeholder, item.text);
    word.origin |= item.origin;
    word.is_glob |= item.is_glob;
  }
  return words;
}

Value Env(Step& step, WordSpan arguments, const Input& input) {
  const Program& entry = *FindProgram("@env");
  const Arguments parsed = ParseArguments(entry, arguments);
  WordSpan command = CommandAfterOptions(step, entry, parsed, arguments);
  if (!command.empty() && command[0].text == "-") command = command.subspan(1);
  if (const Option* split = FindOption(parsed, "-S"); split != nullptr && split->value) {
    Value script = *split->value;
    script.text += " " + Joined(command).text;
    return RunShell(step, script, {}, input);
  }
  if (std::ranges::all_of(command, IsAssignment, &Value::text))
    return Value::Unknown({.secret = true});
  return InvokeInner(step, command, input);
}

Value Xargs(Step& step, WordSpan arguments, const Input& input) {
  const Program& entry = *FindProgram("@xargs");
  const Arguments parsed = ParseArguments(entry, arguments);
  const WordSpan command = CommandAfterOptions(step, entry, parsed, arguments);
  Value source = input.value_or(Value::SomeName());
  const bool has_quotes = source.text.find_first_of("\"'\\") != std::string::npos;
  const bool splits_elsewhere =
      FindOption(parsed, "-d") != nullptr && Display(source.text) == source.text;
  if (FindOption(parsed, "-a") != nullptr || has_quotes || splits_elsewhere)
    source = Value::Unknown(step.origin);

  const Option* replace = FindOption(parsed, "-I");
  Words items;
  for (const std::string_view item : Fields(source.text, replace != nullptr ? "\n" : " \t\n")) {
    items.push_back({std::string(item), source.origin, item.contains('*')});
  }
  if (items.empty()) items.push_back(Value::SomeName());
  if (command.empty()) {
    if (!input) step.Unknown("waits for input");
    return Joined(items);
  }
  if (replace == nullptr || (replace->value && replace->value->text.empty())) {
    items.insert(items.begin(), command.begin(), command.end());
    return InvokeInner(step, items, std::nullopt);
  }
  Value output;
  for (const Value& item : items) {
    if (!step.state().Spend(Joined(command).text.size() * (item.text.size() + 1))) break;
    output +=
        InvokeInner(step, Substituted(command, replace->value ? replace->value->text : "{}", item),
                    std::nullopt);
  }
  return output;
}

// One word for each kind of file that a search of `roots` for `names` can find.
Words FoundPaths(const Words& roots, std::vector<std::string> names) {
  if (names.empty() || names.size() > kMaxNameFilters) names = {"*"};
  Words found;
  for (const Value& root : roots) {
    for (const std::string& name : names) {
      found.push_back(
          {root.text + "/" + ReplaceAll(name, "*", {&kSomeName, 1}), root.origin, root.is_glob});
    }
  }
  return found;
}

Value Lines(const Words& words) {
  Value lines;
  for (const Value& word : words) lines += word.With(word.text + "\n");
  return lines;
}

// A command run on every file found reaches as far as a recursive one.
Value RunOnEach(Step& step, WordSpan command, const Words& found) {
  Value output;
  for (const Value& path : found) {
    if (!step.state().Spend(Joined(command).text.size() * path.text.size())) break;
    const std::size_t first = step.state().analysis.parts.size();
    output += InvokeInner(step, Substituted(command, "{}", path), std::nullopt);
    const std::string shown = Display(step.Resolve(path.text));
    std::vector<Action> actions;
    for (const Part& part : std::span(step.state().analysis.parts).subspan(first)) {
      for (const Effect& effect : part.effects) {
        if (effect.target == shown && effect.action != Action::kDelete)
          actions.push_back(effect.action);
      }
    }
    for (const Action action : actions) step.Touch(action, path, Reach::kTree);
  }
  return output;
}

// The `-name` tests that every file found must pass one of; none if that cannot be told.
std::vector<std::string> NameFilters(WordSpan expression) {
  std::vector<std::string> names;
  const auto alternatives = 1 + std::ranges::count_if(expression, [](const Value& word) {
                              return IsOneOf(word.text, {"-o", "-or", ","});
                            });
  for (std::size_t i = 0; i < expression.size(); ++i) {
    const std::string& word = expression[i].text;
    if (IsOneOf(word, {"-delete", "-exec", "-execdir", "-ok", "-okdir"})) break;

    const bool is_negated = i > 0 && IsOneOf(expression[i - 1].text, {"!", "-not"});
    if (is_negated && word == "(") return {};
    if (IsOneOf(word, {"-name", "-iname"}) && !is_negated && i + 1 < expression.size()) {
      names.push_back(expression[i + 1].text);
    }
  }
  if (std::ssize(names) < alternatives) names.emplace_back("*");
  return names;
}

Value Find(Step& step, WordSpan arguments, const Input& /*input*/) {
  while (!arguments.empty() && IsOneOf(arguments[0].text, {"-H", "-L", "-P", "-E", "-s", "-x",
                                                           "-O1", "-O2", "-O3", "--"})) {
    arguments = arguments.subspan(1);
  }
  Words roots;
  for (; !arguments.empty() && !arguments[0].text.starts_with('-') &&
         !IsOneOf(arguments[0].text, {"(", "!"});
       arguments = arguments.subspan(1)) {
    roots.push_back(arguments[0]);
  }
  if (roots.empty()) roots.push_back({"."});
  for (const Value& root : roots) step.Touch(Action::kList, root);
  const Words found = FoundPaths(roots, NameFilters(arguments));

  Value output = Lines(found);
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    const bool has_next = word + 1 != arguments.end();
    if (IsOneOf(word->text, {"-exec", "-execdir", "-ok", "-okdir"})) {
      const auto end = std::find_if(word, arguments.end(), [](const Value& later) {
        return later.text == ";" || (later.text == "+" && (&later - 1)->text == "{}");
      });
      if (word->text.ends_with("dir")) step.directories = {step.Resolve(roots[0].text)};
      if (word->text.starts_with("-ok")) step.Unknown("waits for an answer at the terminal");
      output = RunOnEach(step, {word + 1, end}, found);
      if (end == arguments.end()) break;
      word = end;
    } else if (word->text == "-delete") {
      for (const Value& path : found) step.Touch(Action::kDelete, path, Reach::kTree);
    } else if (IsOneOf(word->text, {"-fprint", "-fprint0", "-fprintf", "-fls"}) && has_next) {
      step.Touch(Action::kWrite, *++word);
    } else if (IsOneOf(word->text, {"-printf", "-ls", "-files0-from"})) {
      output = Value::Unknown();
    } else if (MatchesAny(WordList("find-test"), word->text) && has_next) {
      ++word;
    } else if (!word->IsKnown()) {
      step.Unknown("has an argument that is not yet known");
    }
  }
  return output;
}

Value Fd(Step& step, WordSpan arguments, const Input& /*input*/) {
  const Program& entry = *FindProgram("@fd");
  const Arguments parsed = ParseArguments(entry, arguments);
  const Option* exec = FindOption(parsed, "-x");
  const std::size_t end = exec == nullptr ? arguments.size() : exec->position;
  ApplyEntry(step, entry, arguments.first(end), std::nullopt);
  Words roots;
  for (const Operand& operand : parsed.operands) {
    if (&operand != parsed.operands.data() && operand.position < end)
      roots.push_back(operand.value);
  }
  if (const Option* path = FindOption(parsed, "--search-path"); path != nullptr && path->value) {
    roots.push_back(*path->value);
  }
  if (roots.empty()) roots.push_back({"."});
  const Option* extension = FindOption(parsed, "-e");
  const Words found = FoundPaths(
      roots, {extension != nullptr && extension->value ? "*." + extension->value->text : "*"});
  if (exec == nullptr || !exec->value) return Lines(found);

  Words command = {*exec->value};
  command.insert(command.end(), arguments.begin() + static_cast<std::ptrdiff_t>(end) + 1,
                 arguments.end());
  if (std::ranges::find(command, ";", &Value::text) < command.end() - 1)
    step.Unknown("runs several commands");
  if (!Joined(command).text.contains('{')) command.push_back({"{}"});
  return RunOnEach(step, command, found);
}

}  // namespace

Builtin FindWrapper(std::string_view name) {
  if (name == "env") return Env;
  if (IsOneOf(name, {"xargs", "gxargs"})) return Xargs;
  if (IsOneOf(name, {"find", "gfind"})) return Find;
  return IsOneOf(name, {"fd", "fdfind"}) ? Fd : nullptr;
}

}  // namespace discern::shell
