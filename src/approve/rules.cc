#include "approve/rules.h"

#include <algorithm>

#include "base/files.h"
#include "base/strings.h"
#include "shell/patterns.h"

namespace discern::approve {
namespace {

using shell::Action;

// A trailing " *" also matches the bare command.
bool Fits(std::string_view pattern, std::string_view text) {
  return shell::Matches(pattern, text) ||
         (pattern.ends_with(" *") && shell::Matches(pattern.substr(0, pattern.size() - 2), text));
}

bool Covers(const UserRule& rule, std::string_view action) {
  return rule.action.empty() || shell::Matches(CommonAction(rule.action), action);
}

template <typename Predicate>
const UserRule* Last(std::span<const UserRule> rules, const Predicate& matches) {
  const auto found = std::find_if(rules.rbegin(), rules.rend(), matches);
  return found == rules.rend() ? nullptr : &*found;
}

}  // namespace

bool HasWildcard(const UserRule& rule) {
  return rule.resource.find_first_of("*?") != std::string::npos;
}

const UserRule* RuleFinder::ForResource(std::string_view resource,
                                        const shell::Analysis& analysis) const {
  const bool is_parsed_command = request_.action == "shell" && analysis.fault.empty();
  return Last(rules_, [&](const UserRule& rule) {
    const bool spans_commands = rule.resource.find_first_of("|&;\n") != std::string::npos ||
                                (rule.resource.starts_with('*') && rule.resource != "*");
    return Covers(rule, request_.action) && (!is_parsed_command || spans_commands) &&
           Fits(rule.resource, resource);
  });
}

const UserRule* RuleFinder::ForCommand(const shell::Part& part) const {
  if (rules_.empty() || request_.action != "shell") return nullptr;
  const std::string plain = Join(part.words, " ");
  // A wrapper such as `timeout` is left to the rules on the command that it runs.
  const bool does_nothing = part.effects.empty();
  return Last(rules_, [&](const UserRule& rule) {
    if (!Covers(rule, "shell") || (does_nothing && rule.resource == "*")) return false;
    if (Fits(rule.resource, part.text)) return true;
    if (rule.effect == Verdict::kAllow) return false;
    return Fits(rule.resource, plain) || shell::Resembles(part, rule.resource);
  });
}

const UserRule* RuleFinder::ForPath(const shell::Effect& effect) const {
  if (rules_.empty() || effect.place == shell::Place::kNone) return nullptr;
  const shell::Surroundings& around = request_.surroundings;
  const Path path = effect.target;
  const std::string relative =
      path.lexically_relative(around.workspace.empty() ? around.cwd : around.workspace);
  const bool changes = effect.action == Action::kWrite || effect.action == Action::kDelete;
  const bool is_outside =
      effect.place == shell::Place::kOutside || effect.place == shell::Place::kScratch;
  return Last(rules_, [&](const UserRule& rule) {
    const bool is_own_action = request_.action == (changes ? "edit" : "read");
    // Elsewhere, a bare "*" is about commands or tools.
    if (rule.resource == "*" && (rule.action.empty() || rule.action == "*") && !is_own_action)
      return false;
    const bool covers =
        (effect.action != Action::kList && Covers(rule, changes ? "edit" : "read")) ||
        (is_outside && rule.action == "external_directory");
    if (!covers) return false;
    const std::string_view pattern = rule.resource;
    return Fits(pattern.starts_with("./") ? pattern.substr(2) : pattern, relative) ||
           Fits(ExpandHome(pattern).native(), effect.target);
  });
}

}  // namespace discern::approve
