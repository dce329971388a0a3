#include "shell/catalog.h"

#include <gmock/gmock.h>

#include <set>

namespace discern::shell {
namespace {

TEST(Catalog, EveryLineIsUnderstood) {
  for (const std::string_view name : CatalogNames()) {
    if (name.starts_with('[')) {
      EXPECT_THAT(WordList(name.substr(1, name.size() - 2)), testing::Not(testing::IsEmpty()))
          << name;
      continue;
    }
    const Program* program = FindProgram(name);
    ASSERT_NE(program, nullptr) << name;
    EXPECT_THAT(program->unreadable_lines, testing::IsEmpty()) << name;
    EXPECT_FALSE(program->rules.empty()) << name;
    for (const Rule& rule : program->rules) {
      EXPECT_TRUE(rule.continue_as.empty() || FindProgram(rule.continue_as) != nullptr) << name;
    }
  }
}

TEST(Catalog, NoNameHasTwoEntries) {
  std::set<std::string_view> seen;
  for (const std::string_view name : CatalogNames()) EXPECT_TRUE(seen.insert(name).second) << name;
}

}  // namespace
}  // namespace discern::shell
