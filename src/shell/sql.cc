#include <fmt/core.h>

#include <algorithm>

#include "shell/catalog.h"
#include "shell/languages.h"
#include "shell/scripts.h"

namespace discern::shell {
namespace {

// The lower-case words of one statement, and its `=` signs, without strings or comments.
using Statement = std::vector<std::string>;

std::vector<Statement> SplitStatements(std::string_view sql) {
  std::vector<Statement> statements(1);
  const auto skip_past = [&](std::string_view end, std::size_t from) {
    const std::string_view skipped =
        sql.substr(0, std::min(sql.size(), sql.find(end, from)) + end.size());
    sql.remove_prefix(skipped.size());
    return skipped;
  };
  while (!sql.empty()) {
    const char c = sql[0];
    const bool is_client_command = c == '\\' || (c == '.' && statements.back().empty());
    if (sql.starts_with("-- ")) {
      skip_past("\n", 0);
    } else if (sql.starts_with("/*") && !sql.starts_with("/*!")) {
      skip_past("*/", 2);
    } else if (c == '\'' || c == '"' || c == '`') {
      const std::string_view quoted = skip_past({&c, 1}, 1);

      if (c != '\'') statements.back().push_back(Display(quoted));
    } else if (is_client_command) {
      const Patterns words = Fields(skip_past("\n", 0));
      statements.emplace_back(words.begin(), words.end());
      statements.emplace_back();
    } else if (IsNameCharacter(c)) {
      const std::string_view word(sql.begin(), std::ranges::find_if_not(sql, [](char next) {
                                    return IsNameCharacter(next) || next == '.';
                                  }));
      statements.back().push_back(ToLower(word));
      sql.remove_prefix(word.size());
    } else {
      if (c == ';') statements.emplace_back();
      if (c == '=') statements.back().emplace_back("=");
      sql.remove_prefix(1);
    }
  }
  return statements;
}

// What a statement destroys, or nothing.
std::string LossFrom(const Statement& words) {
  const auto find = [&](std::string_view word) { return std::ranges::find(words, word); };
  const auto after = [&](Statement::const_iterator word) {
    const auto name = std::find_if(word + 1, words.end(), [](const std::string& next) {
      return !IsOneOf(next, {"if", "exists", "table", "from", "only"});
    });
    return name == words.end() ? std::string("a table") : *name;
  };
  const bool is_limited = find("where") != words.end();
  if (words[0] == "drop" && words.size() > 1) {
    return fmt::format("drops the {} {} with all that it holds", words[1],
                       after(words.begin() + 1));
  }
  if (words[0] == "alter" && find("drop") != words.end())
    return "drops part of " + after(words.begin());
  if (words[0] == "truncate") return "deletes every row of " + after(words.begin());
  if (IsOneOf(words[0], {"delete", "with"}) && find("delete") != words.end()) {
    return fmt::format("deletes {} of {}", is_limited ? "rows" : "every row",
                       after(find("delete")));
  }
  if (words[0] == "update" && !is_limited) return "overwrites every row of " + after(words.begin());
  return "";
}

bool OnlyReads(const Statement& words) {
  if (words[0] == "pragma") {
    return words.size() > 1 && std::ranges::find(words, "=") == words.end() &&
           (MatchesAny(WordList("sql-reading-pragma"), words[1]) ||
            (words.size() == 2 && words[1].ends_with("_version")));
  }
  const Patterns& changing = WordList("sql-changes");
  return MatchesAny(WordList("sql-reads"), words[0]) &&
         (words[0] == "show" || std::ranges::none_of(words, [&](const std::string& word) {
            return MatchesAny(changing, word.substr(word.rfind('.') + 1)) || word.starts_with('|');
          }));
}

}  // namespace

void CheckSql(Step& step, const Value& sql) {
  if (!CanFollow(step, sql)) return;
  std::vector<Statement> statements = SplitStatements(sql.text);
  std::erase(statements, Statement());
  // Each dialect has its own quotes and comments, so only a lone statement is provably what it
  // seems.
  const std::string_view text = Trim(sql.text);
  if (statements.size() > 1 || text.substr(0, text.size() - 1).contains(';'))
    step.Unknown("runs several SQL statements");
  for (const Statement& statement : statements) {
    if (std::string loss = LossFrom(statement); !loss.empty()) {
      step.Warn(Harm::kDangerous, "destroys", std::move(loss));
    }
    if (IsOneOf(statement[0], {".shell", ".system", "\\!"})) {
      RunShell(step, {Join(std::span(statement).subspan(1), " ")}, {}, std::nullopt);
    }
    if (!OnlyReads(statement)) step.Add(Action::kChange, "a database");
  }
}

}  // namespace discern::shell
