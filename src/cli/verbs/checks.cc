#include "base/strings.h"
#include "cli/verb.h"

namespace discern::cli {
namespace {

std::string ShowThresholds(const JsonObject& thresholds) {
  std::vector<std::string> parts;
  for (const auto& [judge, bounds] : thresholds) {
    const auto min = GetNumber(bounds.get_object(), "min");
    const auto max = GetNumber(bounds.get_object(), "max");
    if (!min && !max) continue;
    parts.push_back(
        fmt::format("{} to {} ({})", min.value_or(0), max.value_or(1), std::string_view(judge)));
  }
  return parts.empty() ? "any score" : Join(parts, ", ");
}

std::string ShowCheck(const JsonObject& check) {
  const auto field = [&](std::string_view key) { return GetString(check, key).value_or(""); };
  std::string text = fmt::format("{} ({}, {}{}{})\n", field("id"), field("feature"), field("type"),
                                 GetBool(check, "builtIn") == false ? ", from your settings" : "",
                                 GetBool(check, "enabled") == false ? ", off" : "");
  if (!field("why").empty()) text += fmt::format("  {}\n", field("why"));
  text += fmt::format("  asks:   {}\n", field("instructions"));
  const JsonObject& criteria = GetObject(check, "criteria");
  for (const auto& criterion : criteria) {
    const std::string_view name = criterion.key();
    text += fmt::format("          {}: {}\n", name, GetString(criteria, name).value_or(""));
  }
  size_t level = 0;
  for (const std::string& description : GetStrings(check, "criteria")) {
    text += fmt::format("          {}: {}\n", level++, description);
  }
  return text + fmt::format("  passes: {}\n", ShowThresholds(GetObject(check, "thresholds")));
}

Result<int> ListChecks(Invocation& invocation) {
  DISCERN_ASSIGN(const JsonObject reply, invocation.Run("checks", {}));
  std::vector<std::string> entries;
  for (const Json& check : GetArray(reply, "checks"))
    entries.push_back(ShowCheck(check.get_object()));
  invocation.Print(reply, Join(entries, "\n"));
  return 0;
}

const Registered<Verb> kChecks({
    .name = "checks",
    .summary = "Print every question that features ask a judge, with its thresholds",
    .details = R"(Add or change checks under gate.checks in the configuration:
  {"id": "advert", "instructions": "Is `results.<key>` an advert?", "keep": {"max": 0.6}})",
    .run = ListChecks,
});

}  // namespace
}  // namespace discern::cli
