#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/deadline.h"
#include "base/json.h"

namespace discern::approve {

// From the most to the least lenient.
enum class Verdict : std::uint8_t { kAllow, kAsk, kDeny };

[[nodiscard]] std::string_view Name(Verdict verdict);
// kAsk for anything but "allow" and "deny".
[[nodiscard]] Verdict VerdictNamed(std::string_view name);

enum class Policy : std::uint8_t { kReadOnly, kWorkspace };

[[nodiscard]] Policy PolicyNamed(std::string_view name);

// An entry of `approvals.permissions`.
struct UserRule {
  std::string action;  // A glob; empty for any.
  std::string resource;
  std::optional<Verdict> effect;  // Empty for "system-one": the judge decides.
  std::string context;
  Json hint;  // A string, or one for each verdict.
};

// The bars that the judge's answers must meet. Those left empty come from the table of checks.
struct Bars {
  std::optional<double> reversible;
  std::optional<double> serves_task;
  std::optional<double> harmful;  // A ceiling.
  std::optional<double> refuse;
};

// The key `approvals`, which settings/approvals.json describes.
struct Settings {
  static Settings From(const JsonObject& section);

  Policy policy = Policy::kWorkspace;
  std::vector<UserRule> rules;
  std::vector<std::string> secret_paths;
  bool guards_secrets = true;
  bool allows_system_reads = true;
  bool allows_reads = true;
  std::optional<std::string> sandbox;
  Verdict nested_sessions = Verdict::kAsk;
  Verdict on_approve = Verdict::kAllow;
  Verdict on_refuse = Verdict::kDeny;
  Verdict on_gate = Verdict::kDeny;
  Verdict on_no_verdict = Verdict::kAsk;
  Verdict on_fail = Verdict::kAsk;
  Bars bars;
  Milliseconds judge_timeout{8000};
};

}  // namespace discern::approve
