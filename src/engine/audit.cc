#include "engine/audit.h"

#include <algorithm>
#include <array>

#include "base/dates.h"
#include "base/utf8.h"
#include "engine/activity.h"
#include "engine/services/secrets.h"
#include "engine/services/store.h"
#include "engine/toasts.h"

namespace discern::engine {
namespace {

using secrets::Literal;
using secrets::Scrubbed;

constexpr std::array<Literal, 4> kSeverityNames = {"info", "success", "warning", "error"};

// `project` and `kind` are digests, for selecting; the entry itself is compressed JSON.
constexpr std::array<Literal, 1> kSteps = {R"(
  CREATE TABLE audit(id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL,
                     project TEXT NOT NULL, kind TEXT NOT NULL, severity INTEGER NOT NULL,
                     entry BLOB NOT NULL))"};
constexpr store::Schema kSchema = {"audit", kSteps};

constexpr int64_t kEntriesKept = 50'000;
constexpr size_t kMaxFieldChars = 4000;

Status Store(const Call& call, const AuditEvent& event, const Scrubbed& entry) {
  store::Database& log = StateDatabase(call.engine);
  DISCERN_TRY(log.Migrate(kSchema));
  return log.Transaction([&]() -> Status {
    DISCERN_ASSIGN(
        const int64_t id,
        log.QueryInteger("INSERT INTO audit VALUES(NULL, ?, ?, ?, ?, ?) RETURNING id",
                         {NowMs(), ProjectKey(call.project->root), Scrubbed::Digest(event.kind, 8),
                          static_cast<int>(event.severity), store::Parameter::Compressed(entry)}));
    DISCERN_TRY(log.Execute("DELETE FROM audit WHERE id <= ?", {id - kEntriesKept}));
    return {};
  });
}

Status Record(const Call& call, AuditEvent event) {
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  for (std::string* field : {&event.subject, &event.reason}) {
    *field = scrubber.Scrub(*field).FirstCodePoints(kMaxFieldChars).str();
  }
  if (ReachesToastFloor(call.config(), event.kind, event.severity)) {
    ShowToast(call, event.severity, fmt::format("discern {}: {}", event.kind, event.decision),
              fmt::format("{}\n{}", OneLine(event.subject, 100), OneLine(event.reason)));
  }
  return Store(call, event,
               scrubber.ScrubJson(JsonObject{{"project", call.project->root.native()},
                                             {"conversation", call.session},
                                             {"kind", event.kind},
                                             {"subject", event.subject},
                                             {"decision", event.decision},
                                             {"reason", event.reason},
                                             {"detail", std::move(event.detail)}}));
}

AuditEntry ReadEntry(const store::Row& row) {
  const auto stored = ParseJsonObject(row.Decompressed(3).value_or(""));
  const JsonObject entry =
      stored.value_or(JsonObject{{"kind", "error"}, {"reason", "this entry is damaged"}});
  const auto text = [&](std::string_view key) {
    return std::string(GetString(entry, key).value_or(""));
  };
  const auto severity = std::clamp<int64_t>(row.Integer(2), 0, kSeverityNames.size() - 1);
  return {.id = row.Integer(0),
          .time_ms = row.Integer(1),
          .project = text("project"),
          .session = text("conversation"),
          .event = {text("kind"), static_cast<Severity>(severity), text("subject"),
                    text("decision"), text("reason"), GetObject(entry, "detail")}};
}

}  // namespace

std::string_view SeverityName(Severity severity) {
  return kSeverityNames.at(static_cast<size_t>(severity)).view();
}

std::optional<Severity> ParseSeverity(std::string_view name) {
  const auto* found = std::ranges::find(kSeverityNames, name, &Literal::view);
  if (found == kSeverityNames.end()) return std::nullopt;
  return static_cast<Severity>(found - kSeverityNames.begin());
}

void Audit(const Call& call, AuditEvent event) {
  if (!IsFromHost(call)) return;
  CountActivity(call, fmt::format("{}{} {}", kEventPrefix, event.kind, event.decision));
  if (const Status recorded = Record(call, std::move(event)); !recorded) {
    ShowToast(call, Severity::kError, "discern: the audit log is not being kept",
              recorded.error().message);
  }
}

Result<std::vector<AuditEntry>> ReadAudit(const Call& call, const AuditFilter& filter) {
  store::Database& log = StateDatabase(call.engine);
  DISCERN_TRY(log.Migrate(kSchema));
  std::vector<AuditEntry> entries;
  DISCERN_TRY(log.Query(
      "SELECT id, time, severity, entry FROM audit WHERE (? OR project = ?) AND (? OR kind = ?) "
      "AND severity >= ? AND ? IN (0, id) ORDER BY id DESC LIMIT ?",
      {filter.every_project, ProjectKey(call.project->root), filter.kind.empty(),
       Scrubbed::Digest(filter.kind, 8), static_cast<int>(filter.least), filter.id, filter.limit},
      [&](const store::Row& row) { entries.push_back(ReadEntry(row)); }));
  std::ranges::reverse(entries);
  return entries;
}

}  // namespace discern::engine
