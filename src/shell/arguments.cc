#include "shell/arguments.h"

#include <algorithm>

namespace discern::shell {
namespace {

class ArgumentParser {
 public:
  ArgumentParser(const Program& program, std::span<const Value> words)
      : program_(program), words_(words) {}

  Arguments Parse() && {
    for (; position_ < words_.size(); ++position_) {
      const Value& word = words_[position_];
      const std::string_view text = word.text;
      const bool is_option = text.size() > 1 && (text[0] == '-' || IsPlusOption(text));
      if (options_ended_) {
        AddOperand(word);
      } else if (text == "--") {
        options_ended_ = true;
        if (IsNamed("--") && position_ + 1 < words_.size()) Add("--", std::nullopt);
      } else if (program_.key_value && text.contains('=')) {
        AddLongOption(word);
      } else if (is_option) {
        if (program_.single_dash || text.starts_with("--")) {
          AddLongOption(word);
        } else {
          AddShortOptions(word, text.substr(1));
        }
      } else if (position_ == 0 && program_.bundled_first_word && word.IsKnown()) {
        for (const char letter : text) Add({'-', letter}, std::nullopt);
      } else {
        AddOperand(word);
        options_ended_ = program_.options_first;
      }
    }
    return std::move(arguments_);
  }

 private:
  [[nodiscard]] bool IsPlusOption(std::string_view text) const {
    return program_.plus_options && text[0] == '+';
  }

  [[nodiscard]] std::optional<Role> ValueRole(std::string_view name) const {
    for (const auto& [pattern, role] : program_.valued_options) {
      if (Matches(pattern, name)) return role;
    }
    return std::nullopt;
  }

  void AddOperand(const Value& word) {
    const Option* last = arguments_.options.empty() ? nullptr : &arguments_.options.back();
    arguments_.operands.push_back({
        .value = word,
        .position = position_,
        .may_be_value =
            last != nullptr && last->position + 1 == position_ && !last->is_named && !last->value,
        .may_be_option = !options_ended_ && word.text.starts_with(kAnything),
    });
  }

  void AddLongOption(const Value& word) {
    const std::size_t equals = word.text.find('=');
    std::string name = word.text.substr(0, equals);
    if (program_.single_dash && name.starts_with("--") && !IsNamed(name)) name.erase(0, 1);
    if (program_.abbreviations && !IsNamed(name)) {
      const auto full = std::ranges::find_if(
          program_.named_options, [&](std::string_view known) { return known.starts_with(name); });
      if (full != program_.named_options.end()) name = *full;
    }
    if (name.starts_with("--no-")) {
      std::erase_if(arguments_.options, [positive = "--" + name.substr(5)](const Option& option) {
        return option.name == positive && !option.role;
      });
    }
    if (equals == std::string::npos) {
      Add(std::move(name), std::nullopt);
    } else {
      Add(std::move(name), word.With(word.text.substr(equals + 1)));
    }
  }

  void AddShortOptions(const Value& word, std::string_view letters) {
    while (!letters.empty()) {
      std::string name = {'-', letters[0]};
      letters.remove_prefix(1);
      if (!letters.empty() && (ValueRole(name) || MatchesAny(program_.attached_options, name))) {
        letters.remove_prefix(letters.starts_with('=') ? 1 : 0);
        Add(std::move(name), word.With(letters));
        return;
      }
      Add(std::move(name), std::nullopt);
    }
  }

  void Add(std::string name, std::optional<Value> value) {
    const std::optional<Role> role = ValueRole(name);
    if (role && !value && position_ + 1 < words_.size()) value = words_[++position_];
    for (const Patterns& synonyms : program_.synonyms) {
      if (MatchesAny(synonyms, name)) name = synonyms.front();
    }
    // The words after a module's name are the module's.
    if (role == Role::kModule) options_ended_ = true;
    const bool is_named = IsNamed(name);
    arguments_.options.push_back({std::move(name), std::move(value), role, is_named, position_});
  }

  [[nodiscard]] bool IsNamed(std::string_view name) const {
    return MatchesAny(program_.named_options, name);
  }

  const Program& program_;
  std::span<const Value> words_;
  std::size_t position_ = 0;
  bool options_ended_ = false;
  Arguments arguments_;
};

bool Passes(const OptionTest& test, const Arguments& arguments) {
  const bool present = std::ranges::any_of(arguments.options, [&](const Option& option) {
    if (!MatchesAny(test.names, option.name)) return false;
    if (!test.values.empty()) return option.value && MatchesAny(test.values, option.value->text);
    return option.role || !option.value || !IsOneOf(option.value->text, {"false", "none"});
  });
  return present != test.negated;
}

bool OperandsFit(const Rule& rule, const std::vector<Operand>& operands) {
  std::size_t next = 0;
  for (const Patterns& choices : rule.leading) {
    if (next == operands.size() || !MatchesAny(choices, operands[next].value.text)) return false;
    ++next;
  }
  for (const Patterns& choices : rule.anywhere) {
    // In `az vm start --name list`, "list" is no verb.
    const auto fits = [&](std::size_t i) {
      return !(operands[i].may_be_value && i >= 2) && MatchesAny(choices, operands[i].value.text);
    };
    while (next < operands.size() && !fits(next)) ++next;
    if (next++ == operands.size()) return false;
  }
  return !rule.no_more_operands || next == operands.size();
}

}  // namespace

Arguments ParseArguments(const Program& program, std::span<const Value> words) {
  return ArgumentParser(program, words).Parse();
}

const Rule* MatchRule(const Program& program, const Arguments& arguments) {
  for (const Rule& rule : program.rules) {
    const auto passes = [&](const OptionTest& test) { return Passes(test, arguments); };
    if (OperandsFit(rule, arguments.operands) && std::ranges::all_of(rule.options, passes)) {
      return &rule;
    }
  }
  return nullptr;
}

Role RoleOf(const Rule& rule, std::size_t index, std::size_t count) {
  if (!rule.repeated_role || index < *rule.repeated_role) {
    return index < rule.roles.size() ? rule.roles[index] : Role::kMention;
  }
  const std::size_t from_end = count - index;
  const std::size_t trailing = rule.roles.size() - *rule.repeated_role - 1;
  return rule.roles[from_end <= trailing ? rule.roles.size() - from_end : *rule.repeated_role];
}

}  // namespace discern::shell
