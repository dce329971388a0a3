#include <fnmatch.h>

#include <algorithm>
#include <deque>

#include "base/hash.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "engine/activity.h"
#include "engine/agent_tool.h"
#include "engine/audit.h"
#include "engine/conversation.h"
#include "engine/services/documents.h"
#include "engine/services/screen.h"
#include "secrets/scrubber.h"

namespace discern::engine {
namespace {

// What screening lately handed on. A script or subagent often returns that as its own result.
class RecentOutputs {
 public:
  void Add(std::string_view text) {
    constexpr size_t kKept = 256;
    std::string digest = Sha256(text);
    const std::lock_guard lock(mutex_);
    digests_.push_back(std::move(digest));
    if (digests_.size() > kKept) digests_.pop_front();
  }

  bool Contains(std::string_view text) {
    const std::string digest = Sha256(text);
    const std::lock_guard lock(mutex_);
    return std::ranges::find(digests_, digest) != digests_.end();
  }

 private:
  std::mutex mutex_;  // guards `digests_`
  std::deque<std::string> digests_;
};

bool IsScreened(const Config& config, const std::string& tool) {
  if (!config.Enabled("screen")) return false;
  std::vector<std::string> globs = GetStrings(config.Section("screen"), "tools");
  if (const auto one = GetString(config.Section("screen"), "tools")) globs.emplace_back(*one);
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return glob == "all" || fnmatch(glob.c_str(), tool.c_str(), FNM_CASEFOLD) == 0;
  });
}

// Returns whether anything was masked.
Result<bool> Mask(Call& call, const JsonObject& request, JsonArray& values) {
  if (!call.config().Enabled("scrub")) return false;
  JsonObject item = Pick(request, {"tool"});
  item["input"] = GetObject(request, "input");
  item["value"] = values;
  JsonArray items;
  items.emplace_back(std::move(item));
  DISCERN_ASSIGN(JsonObject reply, Invoke(call, "mask", {{"items", std::move(items)}}));
  Json& masked = reply.at("items").at(0);
  if (masked.is_null()) return false;
  values = std::move(masked.at("value").as_array());
  return true;
}

std::string TextToHandOn(Call& call, const ScreenInput& input, const Screened& screened) {
  std::string text =
      screened.notice.empty() ? screened.text : screened.notice + '\n' + screened.text;
  if (screened.complete) return text;
  const search::Document whole{.url = std::string(input.source), .text = std::string(input.text)};
  const search::Document* only = &whole;
  const size_t reached = CountCodePoints(input.text.substr(0, screened.report.screened));
  text += fmt::format("\n[…] {} more characters are held back, as screening ran out of time.",
                      CountCodePoints(input.text) - reached);
  if (const auto ids = KeepOriginals(call, {&only, 1})) {
    text += fmt::format(" Recall id {}, offset {}.", ids->front(), reached);
  }
  return text;
}

// Screens each distinct string once. Returns whether any was changed.
Result<bool> Screen(Call& call, const std::string& tool, Json& values) {
  const auto recent =
      call.project->services.Get<RecentOutputs>(std::make_shared<RecentOutputs>).value();
  const bool relays = tool == "execute" || tool == "subagent";
  std::map<std::string, std::vector<boost::json::string*>> places;
  secrets::ForEachString(values, [&](boost::json::string& text, std::string_view /*name*/) {
    if (!text.empty() && !(relays && recent->Contains(text)))
      places[std::string(text)].push_back(&text);
  });
  if (places.empty()) return false;

  std::vector<ScreenInput> inputs;
  inputs.reserve(places.size());
  for (const auto& [text, unused] : places) inputs.push_back({text, tool});
  DISCERN_ASSIGN(const std::vector<Screened> results, ScreenTexts(call, inputs, LastPrompt(call)));
  CountActivity(call, kToolResultsScreened);

  bool changed = false;
  size_t index = 0;
  for (const auto& [text, strings] : places) {
    const std::string safe = TextToHandOn(call, inputs[index], results[index]);
    ++index;
    recent->Add(safe);
    changed = changed || safe != text;
    for (boost::json::string* string : strings) *string = safe;
  }
  // Screening audits what it finds.
  if (!changed) Audit(call, {.kind = "screen", .subject = tool, .decision = "pass"});
  return changed;
}

// Masking comes first, so that no cut can leave half a secret.
Result<JsonObject> GuardResult(Call& call, const JsonObject& request) {
  const std::string tool(GetString(request, "tool").value_or(""));
  Json values = GetArray(request, "values");
  DISCERN_ASSIGN(bool changed, Mask(call, request, values.get_array()));
  if (IsScreened(call.config(), tool)) {
    DISCERN_ASSIGN(const bool marked, Screen(call, tool, values));
    changed = changed || marked;
  }
  JsonObject reply;
  if (changed) reply["values"] = std::move(values);
  return reply;
}

const Registered<Operation> kToolResult({
    .name = "tool_result",
    .description = "Mask the strings in a host tool's result, and screen them if `screen.tools` "
                   "says so. Gives `values` only if any changed.",
    .schema = R"({"type": "object", "required": ["tool", "values"], "additionalProperties": false,
      "properties": {"tool": {"type": "string"}, "input": {}, "values": {"type": "array"}}})",
    .offered = kRpc | kHook,
    .handler = GuardResult,
});

}  // namespace
}  // namespace discern::engine
