#include "shell/rule_syntax.h"

#include <array>

namespace discern::shell {
namespace {

constexpr auto kNone = std::string_view::npos;

template <typename T>
using Named = std::pair<std::string_view, T>;

constexpr auto kRoles = std::to_array<Named<Role>>({
    {"ANY", Role::kMention},
    {"TEXT", Role::kText},
    {"NAME", Role::kName},
    {"READ", Role::kRead},
    {"TREE", Role::kTree},
    {"WRITE", Role::kWrite},
    {"WRITE_TREE", Role::kWriteTree},
    {"INTO", Role::kInto},
    {"MOVE", Role::kMove},
    {"LINK", Role::kLink},
    {"DELETE", Role::kDelete},
    {"DELETE_TREE", Role::kDeleteTree},
    {"REVERT", Role::kRevert},
    {"GIT_OBJECT", Role::kGitObject},
    {"DIRECTORY", Role::kDirectory},
    {"URL", Role::kUrl},
    {"UPLOAD", Role::kUpload},
    {"DATA", Role::kData},
    {"SOURCE", Role::kSource},
    {"DESTINATION", Role::kDestination},
    {"COMMAND", Role::kCommand},
    {"ELSEWHERE", Role::kElsewhere},
    {"SHELL", Role::kShell},
    {"EVAL", Role::kEval},
    {"SHELL_FILE", Role::kShellFile},
    {"CODE", Role::kCode},
    {"CODE_FILE", Role::kCodeFile},
    {"MODULE", Role::kModule},
    {"SQL", Role::kSql},
    {"SED", Role::kSed},
    {"AWK", Role::kAwk},
    {"ED", Role::kEd},
    {"SETTING", Role::kSetting},
    {"ARCHIVE", Role::kArchive},
    {"SHELL_INPUT", Role::kShellInput},
    {"SQL_INPUT", Role::kSqlInput},
});

constexpr auto kStyles = std::to_array<Named<bool Program::*>>({
    {"single-dash", &Program::single_dash},
    {"options-first", &Program::options_first},
    {"abbreviations", &Program::abbreviations},
    {"bundled-first-word", &Program::bundled_first_word},
    {"key-value", &Program::key_value},
    {"plus-options", &Program::plus_options},
    {"strict", &Program::strict},
    {"inert", &Program::inert},
});

struct Verb {
  Action action;
  std::optional<Harm> harm = {};
};

constexpr auto kVerbs = std::to_array<Named<Verb>>({
    {"reads", {Action::kRead}},
    {"packs", {Action::kRead}},
    {"queries", {Action::kQuery}},
    {"edits", {Action::kWrite}},
    {"runs", {Action::kRun}},
    {"fetches", {Action::kFetch}},
    {"sends", {Action::kSend}},
    {"changes", {Action::kChange}},
    {"installs", {Action::kChange}},
    {"unknown", {Action::kUnknown}},
    {"publishes", {Action::kSend, Harm::kPublishes}},
    {"destroys", {Action::kChange, Harm::kDangerous}},
    {"endangers", {Action::kChange, Harm::kDangerous}},
    {"reveals", {Action::kQuery, Harm::kDangerous}},
    {"wrecks", {Action::kChange, Harm::kCatastrophic}},
});

constexpr auto kOutputs = std::to_array<Named<Output>>({
    {"decodes", Output::kDecoded},
    {"prints-environment", Output::kSecret},
    {"filters", Output::kFiltered},
    {"prints-names", Output::kNames},
    {"prints", Output::kFixed},
});

template <typename T, std::size_t N>
std::optional<T> Lookup(const std::array<Named<T>, N>& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Named<T>::first);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

// Splits at white space, except inside double quotes and after a `|` that ends a line.
std::vector<std::string_view> Tokens(std::string_view line) {
  std::vector<std::string_view> tokens;
  bool continues = false;
  for (const std::string_view field : Fields(line)) {
    if (continues) {
      tokens.back() = {tokens.back().begin(), field.end()};
    } else {
      tokens.push_back(field);
    }
    const std::string_view token = tokens.back();
    continues = token.starts_with('"') ? !token.ends_with('"') : token.ends_with('|');
  }
  return tokens;
}

Patterns Alternatives(std::string_view token) { return Fields(token, "| \n"); }

void ReadCondition(std::span<const std::string_view> tokens, Rule& rule, Program& program) {
  bool skipping = false;
  for (std::string_view token : tokens) {
    if (token == "...") {
      skipping = true;
    } else if (token == "$") {
      rule.no_more_operands = true;
    } else if (token.starts_with('-') || token.starts_with("!-")) {
      OptionTest& test = rule.options.emplace_back();
      test.negated = token.starts_with('!');
      token.remove_prefix(test.negated ? 1 : 0);
      const std::size_t equals = token.find('=');
      test.names = Alternatives(token.substr(0, equals));
      if (equals != kNone) test.values = Alternatives(token.substr(equals + 1));
      for (const std::string_view name : test.names) program.named_options.push_back(name);
    } else {
      (skipping ? rule.anywhere : rule.leading).push_back(Alternatives(token));
    }
  }
}

bool ReadOutcome(std::span<const std::string_view> tokens, Rule& rule) {
  std::string_view previous;
  for (const std::string_view token : tokens) {
    const bool repeats = token.ends_with("...");
    if (previous == "as") {
      rule.continue_as = token;
    } else if (token.starts_with('"')) {
      (previous == "prints" ? rule.fixed_output : rule.phrase) = token.substr(1, token.size() - 2);
    } else if (const auto verb = Lookup(kVerbs, token)) {
      rule.verb = token;
      rule.action = verb->action;
      rule.harm = verb->harm;
    } else if (const auto output = Lookup(kOutputs, token)) {
      rule.output = *output;
    } else if (const auto role =
                   Lookup(kRoles, token.substr(0, token.size() - (repeats ? 3 : 0)))) {
      if (repeats) rule.repeated_role = rule.roles.size();
      rule.roles.push_back(*role);
    } else if (token != "as") {
      return false;
    }
    previous = token;
  }
  return !tokens.empty() && (!rule.harm || !rule.phrase.empty());
}

bool ReadDeclaration(std::string_view keyword, std::span<const std::string_view> rest,
                     Program& program) {
  if (keyword == "style") {
    return std::ranges::all_of(rest, [&](std::string_view name) {
      const auto style = Lookup(kStyles, name);
      if (style) program.** style = true;
      return style.has_value();
    });
  }
  std::optional<Role> role;
  if (keyword == "values") {
    role = Role::kText;
  } else if (keyword == "option") {
    role = Lookup(kRoles, rest.back());
    if (!role) return false;
    rest = rest.first(rest.size() - 1);
  } else if (keyword == "same") {
    program.synonyms.emplace_back(rest.begin(), rest.end());
  } else if (keyword == "attached") {
    program.attached_options.insert(program.attached_options.end(), rest.begin(), rest.end());
  } else if (keyword != "flags") {
    return false;
  }
  for (const std::string_view name : rest) {
    program.named_options.push_back(name);
    if (role) program.valued_options.emplace_back(name, *role);
  }
  return true;
}

}  // namespace

bool ReadEntryLine(std::string_view line, Program& program) {
  const std::vector<std::string_view> tokens = Tokens(line);
  const auto arrow = std::ranges::find(tokens, "=>");
  if (arrow == tokens.end()) {
    return tokens.size() > 1 && ReadDeclaration(tokens[0], std::span(tokens).subspan(1), program);
  }
  Rule& rule = program.rules.emplace_back();
  ReadCondition({tokens.begin(), arrow}, rule, program);
  return ReadOutcome({arrow + 1, tokens.end()}, rule);
}

}  // namespace discern::shell
