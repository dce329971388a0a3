#include "base/strings.h"
#include "cli/common_options.h"

namespace discern::cli {
namespace {

// One spelling of an option: "-n,--count" has two, and a positional argument has none.
struct Flag {
  std::string_view name;
  std::string_view help;
  bool takes_value = false;
};

std::vector<Flag> FlagsOf(const Verb& verb) {
  std::vector<Flag> flags;
  for (const Option& option : OptionsOf(verb)) {
    for (const std::string_view name : Split(option.name, ',')) {
      if (name.starts_with('-'))
        flags.push_back({name, option.help, option.takes != Takes::kNothing});
    }
  }
  flags.push_back({"--help", "Show options and examples"});
  return flags;
}

std::string Bash() {
  std::string verbs;
  std::string cases;
  for (const Verb& verb : Registered<Verb>::All()) {
    verbs += fmt::format("{} ", verb.name);
    std::vector<std::string> names;
    for (const Flag& flag : FlagsOf(verb)) names.emplace_back(flag.name);
    cases += fmt::format("      {}) words='{}' ;;\n", verb.name, Join(names, " "));
  }
  return fmt::format(R"sh(_discern() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ $current == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _discern discern
)sh",
                     verbs, cases);
}

std::string ZshQuoted(std::string_view text) {
  return "'" + ReplaceAll(text, "'", R"('\'')") + "'";
}

std::string Zsh() {
  std::string verbs;
  std::string cases;
  for (const Verb& verb : Registered<Verb>::All()) {
    verbs += fmt::format("    {}\n", ZshQuoted(fmt::format("{}:{}", verb.name, verb.summary)));
    cases += fmt::format("  {}) _arguments -S \\\n", verb.name);
    for (const Flag& flag : FlagsOf(verb)) {
      const std::string spec =
          fmt::format("*{}[{}]{}", flag.name, ReplaceAll(flag.help, "]", R"(\])"),
                      flag.takes_value ? ":value:_files" : "");
      cases += fmt::format("    {} \\\n", ZshQuoted(spec));
    }
    cases += "    '*:file:_files' ;;\n";
  }
  return fmt::format(R"sh(#compdef discern
if ((CURRENT == 2)); then
  local -a verbs=(
{}  )
  _describe verb verbs
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     verbs, cases);
}

std::string FishQuoted(std::string_view text) {
  return "'" + ReplaceAll(ReplaceAll(text, R"(\)", R"(\\)"), "'", R"(\')") + "'";
}

std::string Fish() {
  std::string script = R"sh(function __discern_verb_is
  set -l words (commandline -opc)
  test "$words[2]" = "$argv[1]"
end
)sh";
  for (const Verb& verb : Registered<Verb>::All()) {
    script += fmt::format("complete -c discern -f -n __discern_verb_is -a {} -d {}\n", verb.name,
                          FishQuoted(verb.summary));
    for (const Flag& flag : FlagsOf(verb)) {
      const bool is_long = flag.name.starts_with("--");
      script += fmt::format("complete -c discern -n '__discern_verb_is {}' {} {}{} -d {}\n",
                            verb.name, is_long ? "-l" : "-s", flag.name.substr(is_long ? 2 : 1),
                            flag.takes_value ? " -r" : "", FishQuoted(flag.help));
    }
  }
  return script;
}

Result<std::string> ScriptFor(std::string_view shell) {
  if (shell == "bash") return Bash();
  if (shell == "zsh") return Zsh();
  if (shell == "fish") return Fish();
  return Fail(ErrorCode::kInvalid, "no completions for `{}`; choose bash, zsh or fish", shell);
}

Result<int> PrintCompletions(Invocation& invocation) {
  DISCERN_ASSIGN(const std::string script, ScriptFor(*GetString(invocation.args, "shell")));
  invocation.Print({{"text", script}}, script);
  return 0;
}

const Registered<Verb> kCompletions({
    .name = "completions",
    .summary = "Print a shell's completion script",
    .details = R"(An install already puts these where each shell looks under its prefix.

Examples:
  source <(discern completions bash)
  discern completions zsh > "$fpath[1]/_discern"
  discern completions fish | source)",
    .options = {{"shell", "bash, zsh or fish", Takes::kText, true}},
    .run = PrintCompletions,
});

}  // namespace
}  // namespace discern::cli
