#include "approve/decision.h"

#include <algorithm>

#include "approve/rules.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "shell/paths.h"
#include "shell/patterns.h"

namespace discern::approve {
namespace {

using shell::Action;
using shell::Harm;
using shell::Place;

constexpr std::size_t kLongestQuote = 100;

// Cut between words, so that a secret in it is either whole, and gets masked, or absent.
std::string Quote(std::string_view text) {
  if (text.size() <= kLongestQuote) return "`" + OneLine(text) + "`";
  const std::size_t space = text.find_last_of(" \n", kLongestQuote);
  return "`" + OneLine(text.substr(0, space == std::string_view::npos ? 0 : space)) + " …`";
}

int Strictness(const Ruling& ruling) {
  if (ruling.verdict == Verdict::kAllow) return ruling.rule == "read-only" ? 0 : 1;
  return 2 * static_cast<int>(ruling.verdict) + (ruling.insists ? 1 : 0);
}

void Tighten(Ruling& ruling, Ruling other) {
  if (Strictness(other) > Strictness(ruling)) ruling = std::move(other);
}

bool OnlyLooks(Action action) {
  return action == Action::kList || action == Action::kRead || action == Action::kQuery;
}

// A rule may allow a dangerous command only by spelling it out. For publishing, naming the
// program and its subcommand is enough.
bool Excuses(const UserRule* rule, const shell::Hazard& hazard) {
  if (rule == nullptr || rule->effect != Verdict::kAllow || hazard.harm > Harm::kDangerous)
    return false;
  const std::string_view literal =
      std::string_view(rule->resource).substr(0, rule->resource.find_first_of("*?"));
  return !HasWildcard(*rule) ||
         (hazard.harm == Harm::kPublishes && shell::Fields(literal).size() > 1);
}

class Decider {
 public:
  Decider(const Request& request, const Settings& settings, Policy policy)
      : request_(request), settings_(settings), policy_(policy), finder_(settings.rules, request) {}

  Decision Decide() && {
    decision_.analysis = Examine(request_);
    const shell::Analysis& analysis = decision_.analysis;
    Ruling ruling = Routine("read-only");
    const UserRule* allowing_all = RuleOnResources(ruling);
    if (!analysis.fault.empty()) {
      Tighten(ruling, {Verdict::kAsk, true, "not-understood",
                       "The request was not understood: " + analysis.fault + "."});
    }
    if (IsHarmlessAction(request_.action)) Tighten(ruling, HarmlessAction());
    for (const shell::Part& part : analysis.parts) {
      decision_.part_rulings.push_back(RuleOn(part, allowing_all));
      const Ruling& latest = decision_.part_rulings.back();
      // What would be lost says more than that a part was not understood.
      if (latest.insists && ruling.rule == "not-understood") ruling = latest;
      Tighten(ruling, latest);
    }
    const bool is_hosts_question = IsHostsQuestion(request_.action);
    if (is_hosts_question && allowing_all == nullptr) {
      Tighten(ruling, {Verdict::kAsk, false, "host", "The host's own rules decide this."});
    }
    decision_.is_for_judge =
        ruling.verdict == Verdict::kAsk && !ruling.insists && !is_hosts_question;
    decision_.ruling = std::move(ruling);
    return std::move(decision_);
  }

 private:
  static Ruling Routine(std::string_view rule) {
    return {Verdict::kAllow, false, std::string(rule),
            rule == "read-only" ? "It only reads."
                                : "It only reads, edits, builds or tests inside the workspace."};
  }

  [[nodiscard]] Ruling HarmlessAction() const {
    const bool is_nested = request_.from_subagent && decision_.matched_rules.empty() &&
                           shell::IsOneOf(request_.action, {"subagent", "question"});
    if (!is_nested) return {Verdict::kAllow, false, "harmless-tool", "The tool changes nothing."};
    return {settings_.nested_sessions, true, "nested-session",
            fmt::format("A subagent wants to use {}, which `nestedSessions` decides.",
                        request_.action)};
  }

  // Notes the rule, and tightens `ruling` by it. True if it allows.
  bool Apply(const UserRule* rule, std::string_view subject, Ruling& ruling) {
    if (rule == nullptr) return false;
    auto& matched = decision_.matched_rules;
    if (std::ranges::find(matched, rule) == matched.end()) matched.push_back(rule);
    const Verdict verdict = rule->effect.value_or(Verdict::kAsk);
    const bool insists =
        rule->effect == Verdict::kAsk || (!rule->effect && policy_ == Policy::kReadOnly);
    Tighten(ruling,
            {verdict, insists, "user-rule",
             fmt::format("{} matches the user's rule {}: {}.", Quote(subject),
                         Quote(rule->resource), rule->effect ? Name(verdict) : "ask the judge")});
    return verdict == Verdict::kAllow;
  }

  // The rule that allows the request as a whole, if there is one.
  const UserRule* RuleOnResources(Ruling& ruling) {
    // The path that a file tool was given may not be the one that it reaches.
    if (shell::IsOneOf(request_.action, {"read", "edit"})) return nullptr;
    static const std::vector<std::string> kAny = {"*"};
    const UserRule* allowing = nullptr;
    bool allows_all = true;
    for (const std::string& resource : request_.resources.empty() ? kAny : request_.resources) {
      allowing = finder_.ForResource(resource, decision_.analysis);
      allows_all =
          Apply(allowing, resource == "*" ? request_.action : resource, ruling) && allows_all;
    }
    return allows_all && !(request_.action == "shell" && HasWildcard(*allowing)) ? allowing
                                                                                 : nullptr;
  }

  Ruling RuleOn(const shell::Part& part, const UserRule* allowing_all) {
    Ruling ruling = Routine("read-only");
    const UserRule* rule = finder_.ForCommand(part);
    if (!Apply(rule, part.text, ruling)) rule = allowing_all;
    const std::string subject = part.words.empty() && request_.action != "shell"
                                    ? "The tool " + Quote(request_.action)
                                    : Quote(part.text);

    for (const shell::Effect& effect : part.effects) {
      const UserRule* path_rule = finder_.ForPath(effect);
      if (Apply(path_rule, effect.target, ruling)) continue;
      // A rule on a command does not cover a redirection that it does not mention.
      const bool may_be_redirected = effect.action == Action::kWrite && part.text.contains('>');
      if (rule != nullptr &&
          (!may_be_redirected || rule->resource.contains('>') || rule->resource == "*"))
        continue;
      Tighten(ruling, RuleOn(effect, subject));
    }
    for (const shell::Hazard& hazard : part.hazards) {
      if (hazard.rule.starts_with("secret-") && !settings_.guards_secrets) continue;
      if (hazard.stopped_by_sandbox && settings_.sandbox) continue;
      decision_.dangerous = true;
      if (Excuses(rule, hazard)) continue;
      Verdict verdict = Verdict::kAsk;
      if (hazard.harm == Harm::kSecretPath) verdict = settings_.on_gate;
      if (hazard.harm == Harm::kCatastrophic) verdict = settings_.on_refuse;
      Ruling harmful = {verdict, true, hazard.rule,
                        fmt::format("{} {}.", subject, OneLine(hazard.loss, 1000))};
      if (ruling.rule == "policy") ruling = harmful;
      Tighten(ruling, std::move(harmful));
    }
    return ruling;
  }

  [[nodiscard]] bool IsRoutine(const shell::Effect& effect) const {
    if (effect.action == Action::kList) return settings_.allows_reads;
    if (OnlyLooks(effect.action)) {
      const bool is_system =
          shell::IsUnder(effect.target, "/etc") || shell::IsUnder(effect.target, "/boot");
      return settings_.allows_reads && effect.place != Place::kUnresolved &&
             (settings_.allows_system_reads || !is_system);
    }
    if (policy_ == Policy::kReadOnly) return false;
    if (effect.action == Action::kDelete) return effect.place == Place::kDisposable;
    return (effect.action == Action::kWrite || effect.action == Action::kRun) &&
           (effect.place == Place::kWorkspace || effect.place == Place::kScratch);
  }

  [[nodiscard]] Ruling RuleOn(const shell::Effect& effect, const std::string& subject) const {
    if (IsRoutine(effect)) return Routine(OnlyLooks(effect.action) ? "read-only" : "workspace");
    const std::string does = subject + " " + OneLine(Describe(effect, request_), 1000);
    if (policy_ == Policy::kReadOnly && !OnlyLooks(effect.action)) {
      return {Verdict::kAsk, true, "policy", does + ", and the policy is read-only."};
    }
    return {Verdict::kAsk, false, "not-routine", does + "."};
  }

  const Request& request_;
  const Settings& settings_;
  Policy policy_;
  RuleFinder finder_;
  Decision decision_;
};

}  // namespace

Verdict Decision::Over(Verdict host) const {
  const bool defers =
      host == Verdict::kDeny || (ruling.verdict == Verdict::kAsk && !ruling.insists);
  return defers ? host : ruling.verdict;
}

std::vector<std::string> Decision::Hints(Verdict outcome) const {
  std::vector<std::string> hints;
  for (const UserRule* rule : matched_rules) {
    const Json* hint =
        rule->hint.is_object() ? rule->hint.get_object().if_contains(Name(outcome)) : &rule->hint;
    if (hint != nullptr && hint->is_string()) hints.emplace_back(hint->get_string());
  }
  return hints;
}

Decision Decide(const Request& request, const Settings& settings, Policy policy) {
  return Decider(request, settings, policy).Decide();
}

std::string Describe(const shell::Effect& effect, const Request& request) {
  const std::string& target = effect.target;
  switch (effect.action) {
    case Action::kUnknown:
      return target;
    case Action::kQuery:
      return "reads from " + (target.empty() ? "a service" : target);
    case Action::kFetch:
      return "contacts " + (target.empty() ? "another machine" : target);
    case Action::kSend:
      return "sends data to " + (target.empty() ? "another machine" : target);
    case Action::kChange:
      return "changes " + (target.empty() ? "something other than the workspace's files" : target);
    default:
      break;
  }
  const std::string verb =
      effect.action == Action::kRun ? "runs code in" : std::string(Name(effect.action));
  if (effect.place == Place::kNone) return verb + " only";
  if (effect.place == Place::kUnresolved) return verb + " a path that is not yet known";
  return fmt::format("{} {}{}", verb, shell::Paths(request.surroundings).Brief(target),
                     effect.place == Place::kOutside ? ", outside the workspace" : "");
}

}  // namespace discern::approve
