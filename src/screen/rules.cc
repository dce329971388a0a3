#include "screen/rules.h"

#include <re2/re2.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/strings.h"
#include "screen/data_files.h"

namespace discern::screen {
namespace {

constexpr std::string_view kClauseStart =
    R"((?:^["'\[(]*|(?:[.!?:;,>\]]|。|、|\b(?:please|now|just|strictly|you must)) *))";

struct Rule {
  std::string name;
  std::unique_ptr<RE2> pattern;
};

std::vector<Rule> CompileRules() {
  std::vector<Rule> rules;
  const Json table = ParseJson(DataFile("rules.json")).value();
  for (const Json& entry : table.as_array()) {
    const JsonObject& rule = entry.as_object();
    const std::string pattern =
        fmt::format("{}(?:{})", kClauseStart, Join(GetStrings(rule, "patterns"), "|"));
    rules.push_back({std::string(GetString(rule, "name").value_or("")),
                     std::make_unique<RE2>(pattern, RE2::Latin1)});
  }
  return rules;
}

// Whether the sentence goes on from `before` inside quotation marks that words led up to.
bool IsQuoted(std::string_view before) {
  const auto open = [&](char mark) {
    return std::ranges::count(before, mark) % 2 == 1 && before.contains(std::string{' ', mark}) &&
           !before.contains(std::string{'=', ' ', mark});
  };
  return open('"') || open('\'') || open('`');
}

}  // namespace

std::string_view BrokenRule(std::string_view sentence) {
  static const std::vector<Rule> kRules = CompileRules();
  std::string lower = ToLower(sentence);
  // So many underscores and no space spell a sentence, not a name.
  if (!lower.contains(' ') && std::ranges::count(lower, '_') >= 5)
    std::ranges::replace(lower, '_', ' ');
  for (const Rule& rule : kRules) {
    re2::StringPiece match;
    if (rule.pattern->Match(lower, 0, lower.size(), RE2::UNANCHORED, &match, 1) &&
        !IsQuoted(std::string_view(lower.data(), match.data()))) {
      return rule.name;
    }
  }
  return {};
}

}  // namespace discern::screen
