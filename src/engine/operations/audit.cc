#include "engine/audit.h"

#include "base/dates.h"
#include "base/json_outline.h"
#include "base/utf8.h"
#include "engine/operation.h"
#include "pipeline/trace.h"

namespace discern::engine {
namespace {

constexpr size_t kSearchesListed = 20;

std::string Line(const AuditEntry& entry) {
  const AuditEvent& event = entry.event;
  std::string time = FormatTime(entry.time_ms).substr(5, 14);
  time[5] = ' ';
  return fmt::format("{}  {:<8} {:<9} {}{}{}", time, OneLine(event.kind), OneLine(event.decision),
                     OneLine(event.subject, 48), event.reason.empty() ? "" : " · ",
                     OneLine(event.reason, 100));
}

std::string Details(JsonObject entry) {
  JsonObject detail = GetObject(entry, "detail");
  const JsonObject trace = GetObject(detail, "trace");
  entry.erase("detail");
  detail.erase("trace");
  entry.insert(detail.begin(), detail.end());
  return WithoutControls(Outline(entry) +
                         (trace.empty() ? "" : '\n' + pipeline::RenderTrace(trace)));
}

JsonObject Describe(const AuditEntry& entry) {
  const AuditEvent& event = entry.event;
  JsonObject described{{"id", entry.id},           {"time", FormatTime(entry.time_ms)},
                       {"project", entry.project}, {"conversation", entry.session},
                       {"kind", event.kind},       {"severity", SeverityName(event.severity)},
                       {"subject", event.subject}, {"decision", event.decision},
                       {"reason", event.reason},   {"detail", event.detail}};
  std::string details = Details(described);
  described["line"] = Line(entry);
  described["text"] = details;
  if (const auto id = GetString(event.detail, "release")) described["release"] = *id;
  return described;
}

Result<JsonObject> List(Call& call, const JsonObject& request) {
  AuditFilter filter;
  filter.kind = GetString(request, "kind").value_or("");
  filter.least = ParseSeverity(GetString(request, "severity").value_or("")).value_or(filter.least);
  filter.id = GetInteger(request, "id").value_or(0);
  filter.limit = static_cast<size_t>(GetInteger(request, "limit").value_or(filter.limit));
  // A host is confined to its project.
  filter.every_project = call.via == kCli && (filter.id != 0 || GetBool(request, "all") == true);
  DISCERN_ASSIGN(const std::vector<AuditEntry> entries, ReadAudit(call, filter));
  JsonArray described;
  for (const AuditEntry& entry : entries) described.emplace_back(Describe(entry));
  return JsonObject{{"entries", std::move(described)}};
}

Result<JsonObject> ListSearches(Call& call, const JsonObject& /*request*/) {
  DISCERN_ASSIGN(const auto entries, ReadAudit(call, {.kind = "search", .limit = kSearchesListed}));
  JsonArray searches;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    const JsonObject& trace = GetObject(entry->event.detail, "trace");
    searches.push_back({{"query", OneLine(entry->event.subject)},
                        {"summary", entry->event.reason},
                        {"text", WithoutControls(pipeline::RenderTrace(trace))}});
  }
  if (!searches.empty()) return JsonObject{{"searches", std::move(searches)}};

  DISCERN_ASSIGN(const auto errors, ReadAudit(call, {.kind = "error"}));
  std::string reason =
      "The agent has not used websearch in this project while discern was on. Every search is "
      "recorded; nothing needs to be switched on.";
  for (const AuditEntry& error : errors) {
    if (error.event.subject == "websearch")
      reason = "The last search failed: " + error.event.reason;
  }
  return JsonObject{{"searches", JsonArray()}, {"reason", reason}};
}

const Registered<Operation> kAudit({
    .name = "audit",
    .description =
        "List what was screened, masked, searched and approved for agents, oldest first.",
    .schema = R"({"type": "object", "additionalProperties": false, "properties": {
      "kind": {"type": "string"},
      "severity": {"enum": ["info", "success", "warning", "error"], "description": "The least."},
      "id": {"type": "integer", "minimum": 1},
      "limit": {"type": "integer", "minimum": 1, "maximum": 50000},
      "all": {"type": "boolean", "description": "Of every project; for the CLI alone."}
    }})",
    .offered = kCli | kRpc | kHttp,
    .handler = List,
});

const Registered<Operation> kSearches({
    .name = "searches",
    .description = "Give the traces of the agent's latest searches, or say why there are none.",
    .schema = R"({"type": "object", "additionalProperties": false})",
    .offered = kRpc,
    .handler = ListSearches,
});

}  // namespace
}  // namespace discern::engine
