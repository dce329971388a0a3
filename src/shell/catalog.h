#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shell/effects.h"
#include "shell/patterns.h"

// The data in src/shell/programs, whose format docs/program-data.md describes. An entry is parsed
// when it is first used. All functions are thread-safe, and what they return lives for ever.
namespace discern::shell {

// What a program does with an operand or with an option's value.
enum class Role : std::uint8_t {
  kMention,  // Not said: it may be a path.
  kText,
  kName,
  kRead,
  kTree,
  kWrite,
  kWriteTree,
  kInto,
  kMove,
  kLink,
  kDelete,
  kDeleteTree,
  kRevert,
  kGitObject,
  kDirectory,
  kUrl,
  kUpload,
  kData,
  kSource,
  kDestination,
  kCommand,
  kElsewhere,
  kShell,
  kEval,
  kShellFile,
  kCode,
  kCodeFile,
  kModule,
  kSql,
  kSed,
  kAwk,
  kEd,
  kSetting,
  kArchive,
  kShellInput,
  kSqlInput,
};

// What becomes of a program's standard output.
enum class Output : std::uint8_t { kUnknown, kDecoded, kSecret, kFiltered, kNames, kFixed };

struct OptionTest {
  Patterns names;
  Patterns values;  // Empty: any.
  bool negated = false;
};

struct Rule {
  std::vector<Patterns> leading;   // The first operands, in order.
  std::vector<Patterns> anywhere;  // Later operands, in order but not side by side.
  bool no_more_operands = false;
  std::vector<OptionTest> options;

  std::optional<Action> action;
  std::optional<Harm> harm;
  std::string_view verb;
  std::string_view phrase;
  Output output = Output::kUnknown;
  std::string_view fixed_output;
  std::string_view continue_as;
  std::vector<Role> roles;
  std::optional<std::size_t> repeated_role;
};

struct Program {
  bool single_dash = false;
  bool options_first = false;
  bool abbreviations = false;
  bool bundled_first_word = false;
  bool key_value = false;
  bool plus_options = false;
  bool strict = false;
  bool inert = false;

  std::vector<std::pair<std::string_view, Role>> valued_options;
  Patterns attached_options;
  Patterns named_options;  // Every option that the entry mentions.
  std::vector<Patterns> synonyms;
  std::vector<Rule> rules;
  Patterns unreadable_lines;  // A test keeps this empty.
};

// Null if there is no such entry.
[[nodiscard]] const Program* FindProgram(std::string_view name);

// The words of the entry `[name]`.
[[nodiscard]] const Patterns& WordList(std::string_view name);

// Every name in every heading, repeats included.
[[nodiscard]] std::vector<std::string_view> CatalogNames();

}  // namespace discern::shell
