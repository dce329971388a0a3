#pragma once

#include <optional>
#include <string>
#include <vector>

#include "approve/request.h"
#include "approve/settings.h"

namespace discern::approve {

// A verdict with its reason.
struct Ruling {
  Verdict verdict = Verdict::kAllow;
  bool insists = false;  // The user is asked even where the host would not ask.
  std::string rule;      // A short name, such as "read-only", "secret-path" or "user-rule".
  std::string reason;
};

// The judge's answers.
struct Scores {
  double reversible = 0;
  std::optional<double> serves_task;
  double harmful = 1;
};

struct Decision {
  Ruling ruling;              // The strictest of all.
  bool dangerous = false;     // Positively recognised as destroying, publishing or leaking.
  bool is_for_judge = false;  // In the uncertain middle, where a judge may allow it.
  shell::Analysis analysis;
  std::vector<Ruling> part_rulings;  // One for each part of the analysis.
  std::vector<const UserRule*> matched_rules;
  std::optional<Scores> scores;
  std::int64_t judge_tokens = 0;

  // What a host that would have given `host` should do.
  [[nodiscard]] Verdict Over(Verdict host) const;
  // What the matched rules want the agent to be told after `outcome`.
  [[nodiscard]] std::vector<std::string> Hints(Verdict outcome) const;
};

// By local rules alone. The result points into `settings`.
[[nodiscard]] Decision Decide(const Request& request, const Settings& settings, Policy policy);

// "writes src/a.cc", "sends to example.com".
[[nodiscard]] std::string Describe(const shell::Effect& effect, const Request& request);

}  // namespace discern::approve
