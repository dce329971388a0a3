// Turns an entry of the catalog and a command's words into effects.

#include <fmt/core.h>

#include <algorithm>

#include "shell/arguments.h"
#include "shell/builtins.h"
#include "shell/invoke.h"
#include "shell/languages.h"
#include "shell/network.h"
#include "shell/scripts.h"

namespace discern::shell {
namespace {

bool HasRole(const Rule& rule, Role role) {
  return std::ranges::find(rule.roles, role) != rule.roles.end();
}

// `--help` after nothing but subcommands, or `--version` alone.
bool AsksForHelp(const Arguments& arguments, WordSpan words, const Rule* rule) {
  if (words.empty()) return false;
  const std::string& last = words.back().text;
  if (words.size() == 1) {
    return IsOneOf(last, {"--help", "--version", "-help", "-version"}) ||
           (IsOneOf(last, {"-h", "-V"}) && !(rule != nullptr && rule->harm));
  }
  const bool takes_operands =
      rule != nullptr && (!rule->roles.empty() || !rule->continue_as.empty());
  return last == "--help" && !takes_operands && arguments.options.size() == 1 &&
         arguments.operands.size() + 1 == words.size() &&
         !(rule != nullptr && rule->action == Action::kUnknown && rule->leading.empty());
}

class Application {
 public:
  Application(Step& step, const Program& program, WordSpan words, const Input& input)
      : step_(step), program_(program), words_(words), input_(input), network_(step) {}

  Value Apply() {
    const Arguments arguments = ParseArguments(program_, words_);
    const Rule* matched = MatchRule(program_, arguments);
    if (AsksForHelp(arguments, words_, matched)) {
      step_.Add(Action::kRead);
      return Value::Unknown();
    }
    static const Rule kNoRule = {.action = Action::kUnknown};
    rule_ = matched != nullptr ? matched : &kNoRule;
    const std::span operands = std::span(arguments.operands).subspan(rule_->leading.size());

    if (!rule_->continue_as.empty()) return Continue(arguments, operands);
    ApplyOptions(arguments, words_.size());
    if (!has_handed_over_) ApplyOperands(operands);
    ApplyOutcome();
    return Printed();
  }

 private:
  Value Continue(const Arguments& arguments, std::span<const Operand> operands) {
    std::size_t next = 0;
    if (!rule_->leading.empty()) {
      next = arguments.operands[rule_->leading.size() - 1].position + 1;
    } else if (program_.options_first) {
      next = operands.empty() ? words_.size() : operands[0].position;
    }
    ApplyOptions(arguments, next);
    ApplyOutcome();
    return ApplyEntry(step_, *FindProgram(rule_->continue_as), words_.subspan(next), input_);
  }

  void ApplyOptions(const Arguments& arguments, std::size_t end) {
    for (const Option& option : arguments.options) {
      if (option.position >= end) break;
      if (Display(option.name) != option.name && !program_.inert) {
        step_.Unknown("has an option that is not yet known");
      } else if (program_.strict && !option.is_named) {
        step_.Unknown(fmt::format("has the unfamiliar option {}", option.name));
      }
      if (option.value) {
        Use(option.role.value_or(Role::kMention), *option.value, words_.subspan(option.position));
      }
    }
  }

  void ApplyOperands(std::span<const Operand> operands) {
    for (std::size_t i = 0; i < operands.size() && !has_handed_over_; ++i) {
      const Role role = RoleOf(*rule_, i, operands.size());
      if (operands[i].may_be_option && !program_.inert) {
        step_.Unknown("has an argument that is not yet known");
      }
      Use(role, operands[i].value, words_.subspan(operands[i].position));
    }
    if (HasRole(*rule_, Role::kShellInput))
      output_ = RunFile(step_, {"-"}, Language::kShell, {}, input_);
    if (HasRole(*rule_, Role::kSqlInput)) Use(Role::kSql, {"-"}, {});
    if (operands.size() >= rule_->roles.size() || has_handed_over_) return;
    // The operand that was left out has its usual default.
    const Role missing = rule_->roles[operands.size()];
    const Value fallback = {missing == Role::kName || missing == Role::kTree ? "." : "-"};
    if (missing == Role::kName || missing == Role::kShellFile || missing == Role::kCodeFile ||
        missing == Role::kSql || (missing == Role::kTree && !input_)) {
      Use(missing, fallback, {&fallback, 1});
    }
  }

  // `rest` starts at the word that holds `value`.
  void Use(Role role, const Value& value, WordSpan rest) {
    switch (role) {
      case Role::kText:
      case Role::kShellInput:
      case Role::kSqlInput:
        return;
      case Role::kArchive:
        return UseArchive(value);
      case Role::kMention:
        return Mention(value);
      case Role::kName:
        named_.push_back(value);
        return (void)step_.Touch(Action::kList, value);
      case Role::kRead:
      case Role::kTree:
        sources_.push_back(value);
        if (role == Role::kTree) named_.push_back(value);
        return (void)step_.Touch(Action::kRead, value,
                                 role == Role::kTree ? Reach::kTree : Reach::kOne);
      case Role::kWrite:
        return (void)step_.Touch(Action::kWrite, value);
      case Role::kWriteTree:
        return (void)step_.Touch(Action::kWrite, value, Reach::kTree);
      case Role::kDelete:
        return (void)step_.Touch(Action::kDelete, value);
      case Role::kDeleteTree:
        return (void)step_.Touch(Action::kDelete, value, Reach::kTree);
      case Role::kMove:
      case Role::kLink:
        return AddSource(role, value);
      case Role::kInto:
        destination_ = value;
        return;
      case Role::kRevert:
        return Revert(value);
      case Role::kGitObject:
        return step_.Mention(value.With(value.text.substr(value.text.rfind(':') + 1)));
      case Role::kDirectory:
        for (std::string& directory : step_.directories) {
          directory = step_.state().paths.Resolve(directory, value.text);
        }
        return;
      case Role::kUrl:
        return network_.AddUrl(value);
      case Role::kUpload:
        return network_.AddUpload(value);
      case Role::kData:
        return network_.AddData(value);
      case Role::kSource:
        if (!network_.AddRemoteSource(value)) Use(Role::kTree, value, rest);
        return;
      case Role::kDestination:
        if (!network_.AddRemoteDestination(value, sources_)) destination_ = value;
        return;
      case Role::kSetting:
        return ApplySetting(step_, step_.part().words[0] + ":", value);
      case Role::kSql:
        return CheckSql(step_, value.text == "-" ? input_.value_or(Value::Unknown()) : value);
      case Role::kSed:
        return CheckSed(step_, value);
      case Role::kAwk:
        return CheckAwk(step_, value);
      case Role::kEd:
        CheckEd(step_, input_.value_or(Value()));
        return (void)step_.Touch(Action::kWrite, value);
      case Role::kCode:
        return CheckCode(step_, value, LanguageOf(step_.part().words[0]));
      default:
        return Run(role, value, rest);
    }
  }

  // The roles that start other code, to which the remaining words belong.
  void Run(Role role, const Value& value, WordSpan rest) {
    const bool is_operand = HasRole(*rule_, role);
    const WordSpan after = is_operand || role == Role::kModule ? rest.subspan(1) : WordSpan();
    has_handed_over_ = has_handed_over_ || is_operand || role == Role::kModule;
    if (role == Role::kCommand) {
      output_ = InvokeInner(step_, rest, input_);
    } else if (role == Role::kElsewhere) {
      RunElsewhere(step_, rest, input_);
    } else if (role == Role::kShell) {
      output_ = RunShell(step_, value, after, input_);
    } else if (role == Role::kEval) {
      output_ = RunShell(step_, Joined(rest), {}, input_);
    } else if (role == Role::kModule) {
      output_ = RunModule(step_, value, after, input_);
    } else {
      const Language language =
          role == Role::kShellFile ? Language::kShell : LanguageOf(step_.part().words[0]);
      output_ = RunFile(step_, value, language, after, input_);
    }
  }

  void Mention(const Value& value) {
    step_.Mention(value);
    const std::string& text = value.text;
    const bool may_leave =
        text.starts_with('/') || text.contains("..") || !value.IsKnown() || text.contains('/');
    if (!may_leave || text.contains("://") || text.starts_with("//")) return;
    if (rule_->action != Action::kRun && rule_->action != Action::kWrite) return;
    const std::string path = step_.Resolve(text);
    const Place place = step_.state().paths.PlaceOf(path);
    if (place != Place::kWorkspace && path != "/dev/null") step_.Add(*rule_->action, path, place);
  }

  void UseArchive(const Value& value) {
    const bool packs = rule_->verb == "packs";
    if (packs ? network_.AddRemoteDestination(value, {}) : network_.AddRemoteSource(value)) return;
    // The archive is named from where the program started, whatever folder it then enters.
    const auto entered = std::exchange(step_.directories, first_directories_);
    step_.Touch(packs ? Action::kWrite : Action::kRead, value);
    step_.directories = entered;
  }

  void Revert(const Value& value) {
    const bool is_path = value.is_glob || value.text.starts_with(':') || value.text.contains('*') ||
                         Exists(step_.Resolve(value.text));
    if (!is_path) return;
    step_.Warn(Harm::kDangerous, "discard-changes",
               fmt::format("discards uncommitted changes in {}",
                           step_.state().paths.Brief(step_.Resolve(value.text))));
  }

  void AddSource(Role role, const Value& value) {
    source_role_ = role;
    sources_.push_back(value);
    step_.Touch(Action::kRead, value);
  }

  void CopyInto(const Value& destination) {
    State& state = step_.state();
    const std::string target = step_.Resolve(destination.text);
    const bool is_folder =
        destination.text.ends_with('/') || sources_.size() > 1 || IsDirectory(target);
    const bool stays = state.paths.PlaceOf(target) == Place::kWorkspace;
    if (sources_.empty()) step_.Touch(Action::kWrite, destination);
    for (const Value& source : sources_) {
      const std::string name(BaseName(source.text));
      const Value copy =
          is_folder && name != ".." ? destination.With(destination.text + "/" + name) : destination;
      const std::vector<std::string> made = step_.Touch(Action::kWrite, copy);
      if (source_role_ == Role::kMove) {
        state.has_moved_files = true;
        // What leaves the workspace is lost to it.
        step_.Touch(
            stays ? Action::kWrite : Action::kDelete, source,
            source.is_glob || IsDirectory(step_.Resolve(source.text)) ? Reach::kTree : Reach::kOne);
      } else if (source_role_ == Role::kLink && !made.empty()) {
        state.paths.AddLink(made[0], source.text);
      }
    }
  }

  void ApplyOutcome() {
    if (destination_) CopyInto(*destination_);
    const Rule& rule = *rule_;
    if (rule.harm) step_.Warn(*rule.harm, rule.verb, std::string(rule.phrase));
    step_.origin.secret |= rule.verb == "reveals";
    if (rule.action == Action::kWrite || rule.action == Action::kRun) {
      for (const std::string& directory : step_.directories) {
        step_.Add(*rule.action, directory, step_.state().paths.PlaceOf(directory));
      }
    } else if (rule.verb == "installs") {
      step_.Add(Action::kChange, "installed packages");
    } else if (rule.action == Action::kUnknown) {
      const std::vector<Effect>& effects = step_.part().effects;
      if (std::ranges::find(effects, Action::kUnknown, &Effect::action) == effects.end()) {
        step_.Unknown(rule.phrase.empty() ? "is not known to be routine" : rule.phrase);
      }
    } else if (rule.action && rule.action != Action::kFetch && rule.verb != "sends") {
      step_.Add(*rule.action, rule.harm ? "" : rule.phrase);
    }
    network_.Finish(rule.verb, input_);
  }

  Value Printed() {
    Value output = output_.value_or(Value::Unknown());
    const Output kind = rule_->output;
    if (kind == Output::kFixed) {
      const std::string text = ReplaceAll(rule_->fixed_output, "*", {&kSomeName, 1});
      return {ReplaceAll(text, "{workspace}", step_.state().paths.workspace()) + "\n"};
    }
    if (kind == Output::kNames && !input_) {
      output.text = named_.empty() ? Value::SomeName().text + "\n" : "";
      for (const Value& name : named_) {
        output.text += name.is_glob || Exists(step_.Resolve(name.text)) !=
                                           IsDirectory(step_.Resolve(name.text))
                           ? name.text + "\n"
                           : name.text + "/" + kSomeName + "\n";
      }
      return output;
    }
    // A filter keeps a list of names a list of names, but may cut any other text anywhere.
    if (kind == Output::kFiltered && input_ && !step_.origin.file &&
        input_->text.contains(kSomeName)) {
      output.text = input_->text;
    }
    step_.origin.decoded |= kind == Output::kDecoded;
    step_.origin.secret |= kind == Output::kSecret;
    output.origin |= step_.origin;
    return output;
  }

  Step& step_;
  const Program& program_;
  WordSpan words_;
  const Input& input_;
  Network network_;
  std::vector<std::string> first_directories_ = step_.directories;
  const Rule* rule_ = nullptr;
  bool has_handed_over_ = false;
  std::optional<Value> output_;
  Words named_;
  Words sources_;
  Role source_role_ = Role::kRead;
  std::optional<Value> destination_;
};

}  // namespace

Value ApplyEntry(Step& step, const Program& program, WordSpan arguments, const Input& input) {
  const Nesting nesting(step.state());
  return nesting ? Application(step, program, arguments, input).Apply() : Value::Unknown();
}

}  // namespace discern::shell
