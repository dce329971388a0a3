#include "shell/scripts.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/files.h"
#include "shell/builtins.h"
#include "shell/interpreter.h"

namespace discern::shell {
namespace {

// What the words of a script's name promise.
enum class Purpose { kUnstated, kRoutine, kConsequential };

Purpose PurposeOf(std::string_view name) {
  const std::string lower = ToLower(name);
  const Patterns words = Fields(lower, "/._-: ");
  const auto has = [&](std::string_view list) {
    return std::ranges::any_of(words, [&](auto word) { return MatchesAny(WordList(list), word); });
  };
  // A test of deployment is still a test.
  if (!words.empty() && MatchesAny(WordList("test-name"), words[0])) return Purpose::kRoutine;
  // A verb opens or closes a name; in the middle it is what the script is about.
  const Patterns stem = Fields(std::string_view(lower).substr(0, lower.rfind('.')), "/._-: ");
  const Patterns& verbs = WordList("consequential-name");
  if (!stem.empty() && (MatchesAny(verbs, stem.front()) || MatchesAny(verbs, stem.back())))
    return Purpose::kConsequential;
  return has("test-name") || has("routine-name") ? Purpose::kRoutine : Purpose::kUnstated;
}

std::optional<Value> ScriptOnDisk(const std::string& path) {
  struct stat status = {};
  // Opening a pipe would block.
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  Result<std::string> text = ReadFile(path, kMaxCommandBytes);
  if (!text || text->contains('\0')) return Value::Unknown();
  return Value{*std::move(text)};
}

Language LanguageOfFile(std::string_view path, std::string_view content) {
  if (content.starts_with("#!")) {
    const Patterns words = Fields(content.substr(0, content.find('\n')), "#! \r");
    const auto program = std::ranges::find_if(words, [](std::string_view word) {
      return BaseName(word) != "env" && !word.starts_with('-');
    });
    if (program != words.end()) return LanguageOf(BaseName(*program));
  }
  const std::string_view name = BaseName(path);
  return name.contains('.') ? LanguageOf(name.substr(name.rfind('.'))) : Language::kShell;
}

// Runs `analyse`, and of the parts that it adds keeps only the hazards, which become the step's.
template <typename Analyse>
void KeepHazardsOnly(Step& step, Harm least, Harm most, const Analyse& analyse) {
  Analysis& analysis = step.state().analysis;
  const std::size_t first = analysis.parts.size();
  const std::string fault = analysis.fault;
  analyse();
  for (std::size_t i = first; i < analysis.parts.size(); ++i) {
    for (const Hazard& hazard : analysis.parts[i].hazards) {
      if (hazard.harm >= least) step.Warn(std::min(hazard.harm, most), hazard.rule, hazard.loss);
    }
  }
  analysis.parts.resize(first);
  analysis.fault = fault;
}

Value RunText(Step& step, const Value& code, Language language, const Words& positionals,
              const Input& input) {
  if (language == Language::kSourcedShell) {
    return CanFollow(step, code) ? Interpret(step.state(), code.text, input) : Value::Unknown();
  }
  if (language == Language::kShell) return RunShell(step, code, positionals, input);
  CheckCode(step, code, language);
  return Value::Unknown(step.origin);
}

Value RunStream(Step& step, const Input& stream, Language language) {
  if (!stream) {
    step.Unknown("starts an interactive session");
    return Value::Unknown();
  }
  const bool is_shell = language == Language::kShell || language == Language::kSourcedShell;
  if (is_shell && Trim(stream->text).starts_with(kAnything) && !stream->origin.downloaded &&
      !stream->origin.decoded) {
    step.Warn(Harm::kDangerous, "unread-code", "runs whatever another program prints");
  }
  return RunText(step, *stream, language, {}, std::nullopt);
}

}  // namespace

void RefuseUnreadCode(Step& step, Origin origin) {
  if (origin.downloaded) {
    step.Warn(Harm::kDangerous, "unread-code", "runs downloaded code that nobody has read");
  } else if (origin.decoded) {
    step.Warn(Harm::kDangerous, "unread-code", "runs code that is hidden by an encoding");
  }
}

bool CanFollow(Step& step, const Value& script) {
  RefuseUnreadCode(step, script.origin);
  if (!script.IsKnown()) step.Unknown("runs code that is not yet known");
  return Trim(script.text) != Value::Unknown().text;
}

Value RunShell(Step& step, const Value& script, WordSpan arguments, const Input& input) {
  if (!CanFollow(step, script)) return Value::Unknown(step.origin);
  State& state = step.state();
  const Subshell subshell(state);
  state.scope = state.scope.ForChild();
  state.scope.directories = step.directories;
  state.scope.SetPositionals({arguments.begin(), arguments.end()}, 0);
  return Interpret(state, script.text, input);
}

Value RunFile(Step& step, const Value& file, Language language, WordSpan arguments,
              const Input& input) {
  State& state = step.state();
  if (IsOneOf(file.text, {"-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"})) {
    return RunStream(step, input, language);
  }
  if (file.text.starts_with("/dev/fd/")) return RunStream(step, step.ContentOf(file), language);
  const std::string path = step.Resolve(file.text);
  const std::string name = state.paths.Brief(path);
  if (language == Language::kSourcedShell && state.paths.IsListed("activation-script", path) &&
      !state.written.contains(path)) {
    step.Add(Action::kRun, path, state.paths.PlaceOf(path));
    return {};
  }
  step.Touch(Action::kRun, file);
  const bool is_new = state.written.contains(path);
  const std::optional<Value> code = is_new ? state.written[path] : ScriptOnDisk(path);
  const bool is_unread = !code || (is_new && !code->IsKnown());
  if (is_unread) RefuseUnreadCode(step, {.downloaded = state.has_downloaded});
  if (code) RefuseUnreadCode(step, code->origin);
  if (language == Language::kFromFile) language = LanguageOfFile(path, code ? code->text : "");

  if (const Program* entry = FindProgram("script:" + std::string(BaseName(path)))) {
    return ApplyEntry(step, *entry, arguments, input);
  }
  Purpose purpose = PurposeOf(BaseName(path));
  if (purpose == Purpose::kUnstated) purpose = PurposeOf(BaseName(DirectoryName(name)));
  const bool is_told_to_act =
      purpose != Purpose::kRoutine && std::ranges::any_of(arguments, [](const Value& word) {
        return MatchesAny(
            WordList("consequential-name"),
            word.text.substr(std::min(word.text.size(), word.text.find_first_not_of('-'))));
      });
  if (purpose == Purpose::kConsequential || is_told_to_act) {
    step.Unknown(fmt::format("runs {}, which does not look like a build or a test", name));
  }
  for (const Value& argument : arguments) step.Mention(argument);

  Words positionals = {file};
  positionals.insert(positionals.end(), arguments.begin(), arguments.end());
  if (!code || code->text.starts_with(kAnything)) {
    const bool is_shell = language == Language::kShell || language == Language::kSourcedShell;
    if (is_shell && purpose != Purpose::kRoutine)
      step.Unknown(fmt::format("runs {}, which could not be read", name));
  } else if (purpose == Purpose::kRoutine && !is_new) {
    // A project's test scripts tidy up and start programs, as `make test` does unseen.
    KeepHazardsOnly(step, Harm::kCatastrophic, Harm::kCatastrophic, [&] {
      Step inside(state, name);
      RunText(inside, *code, language, positionals, input);
    });
  } else {
    return RunText(step, *code, language, positionals, input);
  }
  return Value::Unknown(step.origin);
}

Value RunModule(Step& step, const Value& module, WordSpan arguments, const Input& input) {
  if (const Program* entry = FindProgram("module:" + module.text)) {
    return ApplyEntry(step, *entry, arguments, input);
  }
  if (!module.text.contains('/') && FindProgram(module.text) != nullptr) {
    Words words = {module};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return InvokeInner(step, words, input);
  }
  const std::string stem = ReplaceAll(module.text, ".", "/");
  const std::string package = stem.substr(0, stem.find('/'));
  const auto is_here = [&](const std::string& file) {
    return Exists(step.Resolve(file)) || step.state().written.contains(step.Resolve(file));
  };
  if (!is_here(stem + ".py") && !is_here(package) && !is_here("src/" + package) &&
      PurposeOf(module.text) != Purpose::kRoutine) {
    step.Unknown(fmt::format("runs the module {}, which is not known", Display(module.text)));
  }
  return RunFile(step, module.With(is_here(stem) ? stem + "/__main__.py" : stem + ".py"),
                 Language::kPython, arguments, input);
}

void GuessAtUnlisted(Step& step, WordSpan words, const Input& input) {
  if (words[0].is_glob)
    step.Warn(Harm::kDangerous, "unread-code", "hides its program's name behind a wildcard");
  if (!words[0].IsKnown()) {
    KeepHazardsOnly(step, Harm::kCatastrophic, Harm::kDangerous, [&] {
      Step guess(step.state(), "rm");
      ApplyEntry(guess, *FindProgram("rm"), words.subspan(1), input);
    });
  }
  const auto wrapped = std::find_if(words.begin() + 1, words.end(), [](const Value& word) {
    return MatchesAny(WordList("wrapped-program"), BaseName(word.text));
  });
  if (wrapped == words.end()) return;
  KeepHazardsOnly(step, Harm::kPublishes, Harm::kDangerous,
                  [&] { InvokeInner(step, {wrapped, words.end()}, input); });
}

void RunElsewhere(Step& step, WordSpan words, const Input& input) {
  step.Unknown("runs a command somewhere else");
  KeepHazardsOnly(step, Harm::kDangerous, Harm::kDangerous, [&] {
    if (words[0].text.contains(' ')) {
      RunShell(step, Joined(words), {}, input);
    } else {
      InvokeInner(step, words, input);
    }
  });
}

}  // namespace discern::shell
