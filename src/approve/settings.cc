#include "approve/settings.h"

namespace discern::approve {
namespace {

std::optional<double> Either(std::optional<double> first, std::optional<double> second) {
  return first ? first : second;
}

Bars BarsFrom(const JsonObject& section) {
  const std::optional<double> both = GetNumber(section, "minConfidence");
  const JsonObject& each = GetObject(section, "minConfidence");
  const std::optional<double> approve = Either(GetNumber(each, "approve"), both);
  return {
      .reversible = Either(GetNumber(each, "reversible"), approve),
      .serves_task = Either(GetNumber(each, "serves_task"), approve),
      .harmful = Either(GetNumber(each, "harmful"),
                        approve ? std::optional(std::min(0.5, 1 - *approve)) : std::nullopt),
      .refuse = Either(GetNumber(each, "refuse"), both),
  };
}

UserRule RuleFrom(const JsonObject& entry) {
  const std::string_view effect = GetString(entry, "effect").value_or("ask");
  const Json* hint = entry.if_contains("hint");
  return {
      .action = std::string(GetString(entry, "action").value_or("")),
      .resource = std::string(GetString(entry, "resource").value_or("*")),
      .effect = effect == "system-one" ? std::nullopt : std::optional(VerdictNamed(effect)),
      .context = std::string(GetString(entry, "context").value_or("")),
      .hint = hint != nullptr ? *hint : Json(),
  };
}

}  // namespace

std::string_view Name(Verdict verdict) {
  if (verdict == Verdict::kAllow) return "allow";
  return verdict == Verdict::kDeny ? "deny" : "ask";
}

Verdict VerdictNamed(std::string_view name) {
  if (name == "allow") return Verdict::kAllow;
  return name == "deny" ? Verdict::kDeny : Verdict::kAsk;
}

Policy PolicyNamed(std::string_view name) {
  return name == "read-only" ? Policy::kReadOnly : Policy::kWorkspace;
}

Settings Settings::From(const JsonObject& section) {
  Settings settings;
  const auto read_verdict = [&](std::string_view key, Verdict& verdict) {
    if (const auto name = GetString(section, key)) verdict = VerdictNamed(*name);
  };
  read_verdict("nestedSessions", settings.nested_sessions);
  read_verdict("onApprove", settings.on_approve);
  read_verdict("onRefuse", settings.on_refuse);
  read_verdict("onGate", settings.on_gate);
  read_verdict("onNoVerdict", settings.on_no_verdict);
  read_verdict("onFail", settings.on_fail);

  settings.policy = PolicyNamed(GetString(section, "policy").value_or(""));
  for (const Json& entry : GetArray(section, "permissions")) {
    settings.rules.push_back(RuleFrom(entry.as_object()));
  }
  settings.secret_paths = GetStrings(section, "secretPaths");
  const JsonObject& gates = GetObject(section, "gates");
  settings.guards_secrets = GetBool(gates, "secrets").value_or(true);
  settings.allows_system_reads = GetBool(gates, "readonlyBypass").value_or(true);
  settings.allows_reads = GetBool(section, "readonlyAllow").value_or(true);
  if (const auto description = GetString(section, "sandbox")) {
    settings.sandbox = *description;
  } else if (GetBool(section, "sandbox").value_or(false)) {
    settings.sandbox = "Commands run in a sandbox that can write only to the workspace.";
  }
  settings.bars = BarsFrom(section);
  if (const auto timeout = GetInteger(section, "jevTimeout")) {
    settings.judge_timeout = Milliseconds(*timeout);
  }
  return settings;
}

}  // namespace discern::approve
