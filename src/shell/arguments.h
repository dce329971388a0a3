#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "shell/catalog.h"
#include "shell/value.h"

namespace discern::shell {

struct Option {
  std::string name;  // In full, and the first of its synonyms.
  std::optional<Value> value;
  std::optional<Role> role;  // Empty unless the entry says that it takes a value.
  bool is_named = false;     // The entry mentions it.
  std::size_t position = 0;  // Of its last word.
};

struct Operand {
  Value value;
  std::size_t position = 0;
  bool may_be_value = false;   // Follows an option that the entry does not mention.
  bool may_be_option = false;  // Its start is unknown, and no `--` came before it.
};

// The words after a program's name, read as that program reads them.
struct Arguments {
  std::vector<Option> options;
  std::vector<Operand> operands;
};

[[nodiscard]] Arguments ParseArguments(const Program& program, std::span<const Value> words);

// The first rule of `program` that fits, or null.
[[nodiscard]] const Rule* MatchRule(const Program& program, const Arguments& arguments);

// The role of operand `index` among the `count` that follow the rule's leading ones.
[[nodiscard]] Role RoleOf(const Rule& rule, std::size_t index, std::size_t count);

}  // namespace discern::shell
