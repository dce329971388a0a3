#include "engine/services/route.h"

#include "base/json_outline.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "engine/audit.h"
#include "engine/operation.h"
#include "route/quotas.h"
#include "route/router.h"

namespace discern::engine {
namespace {

std::string Text(const JsonObject& object, std::string_view key) {
  return std::string(GetString(object, key).value_or(""));
}

// Projects may use different accounts of one provider.
route::Quotas& QuotasOf(Call& call) {
  return *call.engine.services
              .Get<route::Quotas>([] { return std::make_shared<route::Quotas>(); },
                                  call.project->root.native())
              .value();
}

void Warn(const Call& call, std::string subject, std::string decision, std::string reason) {
  Audit(call, {.kind = "warning",
               .severity = Severity::kWarning,
               .subject = std::move(subject),
               .decision = std::move(decision),
               .reason = std::move(reason)});
}

route::Habits ReadHabits(const JsonObject& request) {
  return {GetStrings(request, "recent"), GetStrings(request, "favorites")};
}

route::Turn ReadTurn(const JsonObject& request) {
  const JsonObject& conversation = GetObject(request, "conversation");
  route::Turn turn{.task = route::ReadTask(request),
                   .agent = Text(request, "agent"),
                   .selected = Text(request, "selected"),
                   .variant = Text(request, "variant"),
                   .habits = ReadHabits(request),
                   .previous_model = Text(conversation, "model"),
                   .previous_level = route::ParseLevel(GetString(conversation, "level")),
                   .tokens = GetNumber(conversation, "tokens").value_or(0),
                   .idle_seconds = GetNumber(conversation, "idleSeconds").value_or(0),
                   .images = GetBool(conversation, "images") == true,
                   .signed_reasoning = GetBool(conversation, "signedReasoning") == true,
                   .running = GetBool(conversation, "running") == true};
  turn.habits.recent.push_back(turn.previous_model);
  return turn;
}

Result<JsonObject> RateEffort(Call& call, const JsonObject& request) {
  const route::Task task = route::ReadTask(request);
  if (task.prompt.empty()) {
    return Fail(ErrorCode::kInvalid, "give a `prompt`, or `messages` with one from the user");
  }
  const route::Settings settings(call.config().All());
  const route::Effort effort =
      route::DecideEffort(settings, settings.ProfileOf(Text(request, "agent")), task, std::nullopt,
                          {}, AssessorFor(call, task));
  if (effort.source == route::Source::kFailed) Warn(call, "effort", "unchanged", effort.reason);
  return route::ToWire(effort);
}

// Such as "Auto · big-model · high".
std::string Summary(const route::Decision& decision) {
  std::vector<std::string> parts;
  if (decision.entry != nullptr) parts.push_back(decision.entry->name);
  parts.push_back(decision.model->id.substr(decision.model->provider.size() + 1));
  parts.emplace_back(decision.level ? route::NameOf(*decision.level) : "default effort");
  return OneLine(Join(parts, " · "));
}

Result<JsonObject> RouteTurn(Call& call, const JsonObject& request) {
  const route::Settings settings(call.config().All());
  const route::Catalogue catalogue(GetArray(request, "catalogue"));
  route::Turn turn = ReadTurn(request);
  turn.exhausted = QuotasOf(call).Exhausted();
  const route::Decision decision =
      route::Route(settings, catalogue, turn, AssessorFor(call, turn.task));

  const std::string reason = Join(decision.reasons, "; ");
  JsonObject reply{{"reason", reason}, {"problems", ToJsonArray(decision.problems)}};
  for (const std::string& problem : decision.problems)
    Warn(call, turn.selected, "routing", problem);
  if (decision.model == nullptr) return reply;
  reply["model"] = decision.model->id;
  reply["summary"] = Summary(decision);
  if (decision.level) reply["level"] = route::NameOf(*decision.level);
  if (!decision.variant.empty()) reply["variant"] = decision.variant;
  if (!decision.options.empty()) reply["options"] = decision.options;
  if (decision.effort) reply["effort"] = route::ToWire(*decision.effort);
  Audit(call, {.kind = "route",
               .subject = Summary(decision),
               .decision = decision.entry == nullptr ? "effort" : "routed",
               .reason = reason,
               .detail = GetObject(reply, "effort")});
  return reply;
}

Result<JsonObject> TakeModelError(Call& call, const JsonObject& request) {
  const auto outage = route::OutageOf(request);
  if (outage) {
    QuotasOf(call).Exhaust(Text(request, "model"), *outage);
    const auto minutes = std::chrono::ceil<std::chrono::minutes>(*outage).count();
    Warn(call, Text(request, "model"), "out of quota",
         fmt::format("the next candidate, if there is one, takes over for {}",
                     Plural(static_cast<size_t>(minutes), "minute")));
  }
  return JsonObject{{"exhausted", outage.has_value()}};
}

Result<JsonObject> ListEntries(Call& call, const JsonObject& /*request*/) {
  const route::Settings settings(call.config().All());
  JsonArray entries;
  for (const route::Entry& entry : settings.entries()) {
    const std::string aliases = entry.aliases.empty() ? "" : " [" + Join(entry.aliases, ", ") + "]";
    entries.push_back({{"id", entry.id}, {"name", OneLine(entry.name + aliases)}});
  }
  bool always = settings.ProfileOf("").mode == route::Mode::kAlways ||
                GetString(settings.effort(), "mode") == "always";
  for (const auto& agent : call.config().Section("agents")) {
    always = always || settings.ProfileOf(agent.key()).mode == route::Mode::kAlways;
  }
  return JsonObject{{"provider", route::kEntryProvider},
                    {"entries", std::move(entries)},
                    {"levels", JsonArray(route::kLevelNames.begin(), route::kLevelNames.end())},
                    {"always", always}};
}

Result<JsonObject> DescribePools(Call& call, const JsonObject& request) {
  const route::Settings settings(call.config().All());
  const route::Catalogue catalogue(GetArray(request, "catalogue"));
  JsonObject pools;
  JsonObject lines;
  for (const route::Pool& pool : route::BuildPools(settings, catalogue, ReadHabits(request))) {
    std::vector<std::string> ids;
    for (const route::Model* model : pool.models) ids.push_back(model->id);
    pools[pool.entry->id] = ToJsonArray(ids);
    std::string line = ids.empty() ? "no model" : Join(ids, " < ");
    if (pool.fallback != nullptr) line += "; fallback " + pool.fallback->id;
    if (!pool.unknown.empty()) line += "; not usable: " + Join(pool.unknown, ", ");
    lines[pool.entry->name] = line;
  }
  if (const auto exhausted = QuotasOf(call).Exhausted(); !exhausted.empty()) {
    lines["out of quota"] = Join(exhausted, ", ");
  }
  lines["last pick"] = GetString(request, "lastPick").value_or("none in this session");
  return JsonObject{{"pools", std::move(pools)}, {"text", Outline({{"routing", lines}})}};
}

const Registered<Operation> kEffort({
    .name = "effort",
    .description = "Rate how hard a model should think about a prompt.",
    .schema = R"({"type": "object", "additionalProperties": false, "properties": {
      "prompt": {"type": "string", "description": "Without it, the user's last message."},
      "messages": {"type": "array", "items": {"type": "object"}, "description": "What came before."},
      "agent": {"type": "string", "description": "Whose band applies."}}})",
    .offered = kCli | kRpc | kHttp | kHook,
    .handler = RateEffort,
});

const Registered<Operation> kRoute({
    .name = "route",
    .description = "Choose the model and the effort for a turn.",
    .schema = R"({"type": "object", "required": ["selected", "catalogue"],
      "additionalProperties": false, "properties": {
      "prompt": {"type": "string"},
      "messages": {"type": "array", "items": {"type": "object"}},
      "agent": {"type": "string"},
      "selected": {"type": "string", "description": "provider/model, such as discern/auto."},
      "variant": {"type": "string", "description": "The variant that the user pinned."},
      "catalogue": {"type": "array", "maxItems": 50000, "items": {"type": "object"}},
      "recent": {"type": "array", "maxItems": 1000, "items": {"type": "string"}},
      "favorites": {"type": "array", "maxItems": 1000, "items": {"type": "string"}},
      "conversation": {"type": "object", "additionalProperties": false, "properties": {
        "model": {"type": "string"},
        "level": {"enum": ["minimal", "low", "medium", "high", "xhigh", "max"]},
        "tokens": {"type": "number", "minimum": 0, "maximum": 1000000000},
        "idleSeconds": {"type": "number"},
        "images": {"type": "boolean"},
        "signedReasoning": {"type": "boolean"},
        "running": {"type": "boolean"}}}}})",
    .offered = kCli | kRpc | kHttp,
    .handler = RouteTurn,
});

const Registered<Operation> kModelError({
    .name = "route_error",
    .description = "Take note of a model's error, and say whether the model is out of quota.",
    .schema = R"({"type": "object", "required": ["model"], "additionalProperties": false,
      "properties": {"model": {"type": "string"}, "status": {"type": "integer"},
      "type": {"type": "string"}, "message": {"type": "string"},
      "retryAfterMs": {"type": "number"}, "attempt": {"type": "integer"}}})",
    .offered = kRpc,
    .handler = TakeModelError,
});

const Registered<Operation> kEntries({
    .name = "route_entries",
    .description = "List the entries that a host should add to its model picker.",
    .schema = R"({"type": "object", "additionalProperties": false})",
    .offered = kRpc,
    .handler = ListEntries,
});

const Registered<Operation> kPools({
    .name = "route_pools",
    .description = "List the models that each picker entry can reach, weakest first.",
    .schema = R"({"type": "object", "required": ["catalogue"], "additionalProperties": false,
      "properties": {"catalogue": {"type": "array", "maxItems": 50000, "items": {"type": "object"}},
      "recent": {"type": "array", "maxItems": 1000, "items": {"type": "string"}},
      "favorites": {"type": "array", "maxItems": 1000, "items": {"type": "string"}},
      "lastPick": {"type": "string"}}})",
    .offered = kCli | kRpc,
    .handler = DescribePools,
});

}  // namespace
}  // namespace discern::engine
