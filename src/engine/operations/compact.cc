#include "compact/compact.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "compact/checkpoint.h"
#include "compact/consult.h"
#include "compact/marker.h"
#include "engine/audit.h"
#include "engine/operation.h"
#include "engine/services/judge.h"
#include "engine/services/secrets.h"
#include "engine/services/store.h"

namespace discern::engine {
namespace {

using compact::Cut;
using transcript::Message;
using transcript::Messages;

constexpr Milliseconds kJudgeTimeout = std::chrono::seconds(30);
constexpr double kUnknownWindow = 200'000;
constexpr double kDefaultIdleShare = 0.5;

struct Shortened {
  size_t message = 0;
  std::string text;
  std::string id;
};

struct Compaction {
  std::string_view outcome;  // compacted, nothing-to-prune or failed
  std::string reason;
  std::vector<Shortened> results;
};

double Setting(const Call& call, std::string_view key) {
  return GetNumber(call.config().Section("compaction"), key).value_or(0);
}

compact::Limits LimitsOf(const Call& call, const JsonObject& request) {
  return {.budget = GetInteger(request, "budget"),
          .keep_chars = static_cast<size_t>(Setting(call, "keepChars")),
          .recent_messages = static_cast<size_t>(Setting(call, "preserveRecentMessages"))};
}

// A result that was shortened before keeps the id of its whole text.
Result<std::vector<Shortened>> KeepAndShorten(const Call& call, const secrets::Scrubber& scrubber,
                                              Messages messages, std::span<const Cut> cuts) {
  constexpr size_t kSourceChars = 200;
  store::Originals& store = OriginalsOf(call.engine);
  std::vector<store::Original> originals;
  std::vector<Shortened> results;
  for (const Cut& cut : cuts) {
    const Message& message = messages[cut.message];
    store::Original& original = originals.emplace_back();
    original.source = scrubber.Scrub(fmt::format("{}: {}", message.tool, message.InputText()))
                          .FirstCodePoints(kSourceChars);
    std::string_view whole = message.text;
    Result<store::RecalledOriginal> earlier;
    if (const std::string_view id = compact::ReadMarker(whole).id; !id.empty()) {
      earlier = store.Get(id);
      if (earlier && earlier->source == original.source.view()) whole = earlier->text;
    }
    original.text = scrubber.Scrub(whole);
    const std::string id = store::Originals::IdOf(original).str();
    results.push_back({cut.message, cut.Text(message, id), id});
  }
  DISCERN_TRY(store.Put(originals, call.session));
  return results;
}

Result<std::vector<Shortened>> Shorten(const Call& call, Messages messages,
                                       const compact::Limits& limits, std::vector<Cut> cuts) {
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  DISCERN_ASSIGN(const auto judge, HostedJudge(call));
  if (judge) {
    DISCERN_ASSIGN(const auto checks, Checks(call));
    const compact::Consultation consultation = {
        .judge = *judge,
        .checks = *checks,
        .mask = [&](std::string_view text) { return scrubber.Scrub(text).str(); },
        .calls_per_request = static_cast<size_t>(Setting(call, "maxBatchCalls")),
        .keep_threshold = GetNumber(call.config().Section("compaction"), "keepThreshold")};
    DISCERN_ASSIGN(const std::vector<float> weights,
                   Consult(consultation, messages, cuts, call.deadline.Within(kJudgeTimeout)));
    cuts = PlanCuts(messages, limits, weights);
  }
  return KeepAndShorten(call, scrubber, messages, cuts);
}

// All or nothing. Less than `least_share` of the conversation is not worth a cold prompt cache.
Compaction Compact(const Call& call, Messages messages, const compact::Limits& limits,
                   double least_share) {
  if (const auto lone = std::ranges::find_if(messages, &Message::unpaired);
      lone != messages.end()) {
    return {"failed", fmt::format("Nothing was changed: the tool call or result in messages[{}] "
                                  "is unpaired.",
                                  lone - messages.begin())};
  }
  std::vector<Cut> cuts = PlanCuts(messages, limits);
  const size_t tokens = compact::EstimateTokens(messages);
  size_t freed = 0;
  for (const Cut& cut : cuts) {
    const Message& message = messages[cut.message];
    const size_t left = cut.Text(message, "").size() + compact::kIdLength;
    freed += message.text.size() - std::min(left, message.text.size());
  }
  freed /= 4;
  if (cuts.empty() || static_cast<double>(freed) < least_share * static_cast<double>(tokens)) {
    return {"nothing-to-prune",
            fmt::format("Nothing left to prune: old tool output would free {} of about {} tokens.",
                        ShortCount(freed), ShortCount(tokens))};
  }
  auto results = Shorten(call, messages, limits, std::move(cuts));
  if (!results) return {"failed", fmt::format("Nothing was changed: {}.", results.error().message)};
  return {
      "compacted",
      fmt::format("Shortened {}, freeing about {} of {} tokens. `recall` brings them back.",
                  Plural(results->size(), "tool result"), ShortCount(freed), ShortCount(tokens)),
      *std::move(results)};
}

JsonObject Report(const Call& call, const Compaction& compaction) {
  Audit(call, {.kind = "compaction",
               .severity = compaction.outcome == "failed" ? Severity::kWarning : Severity::kInfo,
               .subject = "tool results",
               .decision = std::string(compaction.outcome),
               .reason = compaction.reason});
  return {{"outcome", compaction.outcome}, {"reason", compaction.reason}};
}

Result<JsonObject> CompactMessages(Call& call, const JsonObject& request) {
  const JsonArray& given = GetArray(request, "messages");
  DISCERN_ASSIGN(const auto messages, transcript::ReadMessages(given));
  const Compaction compaction = Compact(call, messages, LimitsOf(call, request), 0);
  JsonObject reply = Report(call, compaction);
  JsonArray& compacted = (reply["messages"] = given).get_array();
  for (const Shortened& result : compaction.results) {
    JsonObject& message = compacted[result.message].get_object();
    message["text"] = result.text;
    message["recall"] = result.id;
  }
  return reply;
}

// The size from which an idle conversation is compacted, if it ever is.
std::optional<double> IdleTokens(const JsonObject& settings, double window) {
  const JsonObject& trigger = GetObject(settings, "auto");
  if (!settings.contains("auto") || GetBool(settings, "auto") == false ||
      GetBool(trigger, "enabled") == false) {
    return std::nullopt;
  }
  return GetNumber(trigger, "tokens")
      .value_or(window * GetNumber(trigger, "share").value_or(kDefaultIdleShare));
}

Result<JsonObject> CompactConversation(Call& call, const JsonObject& request) {
  DISCERN_ASSIGN(auto messages, transcript::ReadMessages(GetArray(request, "messages")));
  const JsonObject& settings = call.config().Section("compaction");
  const std::string_view trigger = GetString(request, "trigger").value_or("");
  const double window = GetNumber(request, "window").value_or(kUnknownWindow);
  const auto size = [&] { return static_cast<double>(compact::EstimateTokens(messages)); };
  if (trigger == "idle" && size() < IdleTokens(settings, window).value_or(HUGE_VAL)) {
    const Compaction skipped = {"not-due", fmt::format("About {} tokens at idle.", size())};
    if (GetBool(settings, "debug") == true) return Report(call, skipped);
    return JsonObject{{"outcome", skipped.outcome}, {"reason", skipped.reason}};
  }

  const double least_share = Setting(call, "minReduction");
  const double size_before = size();
  Compaction compaction =
      Compact(call, messages, LimitsOf(call, request), trigger == "idle" ? least_share : 0);
  JsonObject texts;
  for (const Shortened& result : compaction.results) {
    texts[messages[result.message].id] = result.text;
    messages[result.message].text = result.text;
  }
  const double room = GetNumber(settings, "maxSummaryTokens").value_or(window / 2);
  const bool replaces = trigger == "host" && GetString(settings, "mode") == "replace" &&
                        compaction.outcome == "compacted" &&
                        size() <= std::min(room, size_before * (1 - least_share));
  if (trigger == "host" && !replaces) compaction.reason += " The host writes its own summary.";
  JsonObject reply = Report(call, compaction);
  reply["texts"] = std::move(texts);
  if (replaces) reply["summary"] = compact::Checkpoint(messages);
  return reply;
}

const Registered<Operation> kCompact({
    .name = "compact",
    .description = "Shorten old tool results to the lines that matter; `recall` has the rest.",
    .schema = R"({"type": "object", "additionalProperties": false, "required": ["messages"],
      "properties": {
        "messages": {"type": "array", "maxItems": 100000, "description": "Each {role, text, tool?, input?, exit?}"},
        "budget": {"type": "integer", "minimum": 0, "maximum": 1e9, "description": "The most characters of tool output"}}})",
    .offered = kCli | kRpc | kHttp | kHook,
    .handler = CompactMessages,
});

const Registered<Operation> kCompactConversation({
    .name = "compact_conversation",
    .description = "Decide whether and how to compact: new `texts` by message id, and a `summary`.",
    .schema = R"({"type": "object", "additionalProperties": false,
      "required": ["messages", "trigger"],
      "properties": {
        "messages": {"type": "array", "maxItems": 100000},
        "trigger": {"enum": ["idle", "command", "host"]},
        "window": {"type": "number", "minimum": 1, "description": "The model's, in tokens"}}})",
    .offered = kRpc,
    .handler = CompactConversation,
});

}  // namespace
}  // namespace discern::engine
