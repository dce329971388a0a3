#include "engine/activity.h"

#include <array>

#include "base/dates.h"
#include "base/strings.h"
#include "engine/operation.h"

namespace discern::engine {
namespace {

// A rough figure for English text and code, which lets a judge's tokens be set against characters.
constexpr int64_t kCharsPerToken = 4;

struct Protection {
  std::string_view name;
  std::string_view setting;   // that switches it on
  std::string_view evidence;  // the counter that shows that a host really called it
  std::string_view unit;
};

constexpr std::array<Protection, 6> kProtections = {{
    {"masking of model requests", "scrub", "served.mask", "request"},
    {"masking of tool results", "scrub", "served.tool_result", "result"},
    {"restoring of secrets", "", "served.restore", "call"},
    {"screening of web results", "screen", kWebResultsScreened, "result"},
    {"screening of other tools", "screen", kToolResultsScreened, "result"},
    {"approvals", "approvals", "served.approve", "request"},
}};

Count CountOf(const Counts& counts, std::string_view counter) {
  const auto found = counts.find(counter);
  return found == counts.end() ? Count() : found->second;
}

Result<JsonObject> DescribeProtections(Call& call) {
  DISCERN_ASSIGN(const Counts counts, ReadActivity(call));
  JsonObject described;
  for (const Protection& protection : kProtections) {
    const bool on = protection.setting.empty() || call.config().Enabled(protection.setting);
    const Count count = CountOf(counts, protection.evidence);
    described[protection.name] =
        count.total == 0 ? (on ? "never fired in this project" : "off")
                         : fmt::format("{}fired for {}, last at {}", on ? "" : "off here; ",
                                       Plural(static_cast<size_t>(count.total), protection.unit),
                                       FormatTime(count.last_ms));
  }
  return described;
}

Result<JsonObject> DescribeEvents(Call& call) {
  DISCERN_ASSIGN(const Counts counts, ReadActivity(call));
  JsonObject described;
  for (const auto& [counter, count] : counts) {
    if (counter.starts_with(kEventPrefix))
      described[counter.substr(kEventPrefix.size())] = count.total;
  }
  return described;
}

Result<JsonObject> DescribeSavings(Call& call) {
  DISCERN_ASSIGN(const Counts counts, ReadActivity(call));
  const int64_t before = CountOf(counts, kCharsBefore).total;
  const int64_t after = CountOf(counts, kCharsAfter).total;
  const int64_t recalled = CountOf(counts, kCharsRecalled).total;
  const int64_t judge_tokens = CountOf(counts, kJudgeTokens).total;
  const int64_t net = before - after - recalled - (judge_tokens * kCharsPerToken);
  return JsonObject{
      {"summary", fmt::format("a net {} of {} characters", net < 0 ? "loss" : "saving",
                              ShortCount(static_cast<size_t>(std::abs(net))))},
      {"charsWithoutDiscern", before},
      {"charsShown", after},
      {"charsRecalled", recalled},
      {"judgeTokens", judge_tokens},
      {"netChars", net}};
}

const Registered<StatusSection> kProtectionSection({"protections", DescribeProtections});
const Registered<StatusSection> kEventSection({"events", DescribeEvents});
const Registered<StatusSection> kSavingSection({"savings", DescribeSavings});

}  // namespace
}  // namespace discern::engine
