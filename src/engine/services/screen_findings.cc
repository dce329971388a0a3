#include "engine/services/screen_findings.h"

#include <array>

#include "base/dates.h"
#include "base/strings.h"
#include "engine/services/secrets.h"
#include "engine/services/store.h"

namespace discern::engine {
namespace {

using secrets::Scrubbed;

constexpr std::array<secrets::Literal, 1> kSteps = {
    "CREATE TABLE screen_findings(id TEXT PRIMARY KEY, source TEXT, verdict TEXT, rule TEXT,"
    "  time_ms INTEGER, released INTEGER DEFAULT 0, text TEXT);"
    "CREATE INDEX screen_findings_by_time ON screen_findings(released, time_ms)"};
constexpr store::Schema kSchema = {"screen_findings", kSteps};
constexpr int kMostWithheld = 2000;
constexpr size_t kLongestKept = 64'000;  // Code points of one passage.

Scrubbed IdOf(std::string_view passage) {
  std::string words(passage);
  std::erase_if(words, IsSpace);
  return Scrubbed::Digest(words, 16);
}

Result<store::Database*> Open(const Call& call) {
  store::Database& database = StateDatabase(call.engine);
  DISCERN_TRY(database.Migrate(kSchema));
  return &database;
}

JsonObject Describe(const store::Row& row) {
  return {{"id", row.Text(0)},
          {"source", row.Text(1)},
          {"verdict", row.Text(2)},
          {"rule", row.Text(3)},
          {"reason", screen::Explain(row.Text(3))},
          {"time", FormatTime(row.Integer(4))},
          {"released", row.Integer(5) != 0}};
}

std::unexpected<Error> Unknown(std::string_view id) {
  return Fail(ErrorCode::kNotFound,
              "no finding has the id {}; `discern screen --list` shows recent ones",
              ToJson(Json(id)));
}

}  // namespace

std::string FindingId(std::string_view passage) { return IdOf(passage).str(); }

Status RecordFindings(const Call& call, std::string_view text, std::string_view source,
                      screen::Report& report) {
  if (report.findings.empty()) return {};
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  DISCERN_ASSIGN(store::Database* const database, Open(call));
  const Scrubbed origin = scrubber.Scrub(source);
  // Scrubbed beforehand: the scrubber may need the database, and other writers wait meanwhile.
  std::vector<Scrubbed> passages;
  for (const screen::Finding& finding : report.findings) {
    if (passages.size() == kMostWithheld) break;
    passages.push_back(scrubber.Scrub(finding.range.Of(text)).FirstCodePoints(kLongestKept));
  }
  std::vector<screen::Finding> standing = report.findings;
  DISCERN_TRY(database->Transaction([&]() -> Status {
    for (size_t i = 0; i < passages.size(); ++i) {
      screen::Finding& finding = standing[i];
      DISCERN_ASSIGN(
          const int64_t released,
          database->QueryInteger(
              "INSERT INTO screen_findings(id, source, verdict, rule, time_ms, text)"
              " VALUES(?1, ?2, iif(?3, 'unsafe', 'flagged'), ?4, ?5, ?6) ON CONFLICT DO UPDATE SET"
              " source = ?2, verdict = excluded.verdict, rule = ?4, time_ms = ?5 RETURNING "
              "released",
              {IdOf(finding.range.Of(text)), origin, finding.verdict == screen::Verdict::kUnsafe,
               scrubber.Scrub(finding.rule), NowMs(), passages[i]}));
      if (released != 0) finding.verdict = screen::Verdict::kPass;
    }
    DISCERN_TRY(database->Execute(
        "DELETE FROM screen_findings WHERE rowid IN (SELECT rowid FROM screen_findings"
        " WHERE released = 0 ORDER BY time_ms DESC LIMIT -1 OFFSET ?)",
        {kMostWithheld}));
    return {};
  }));
  std::erase_if(standing,
                [](const auto& finding) { return finding.verdict == screen::Verdict::kPass; });
  report.findings = std::move(standing);
  return {};
}

Result<JsonObject> ReadFinding(const Call& call, std::string_view id) {
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  DISCERN_ASSIGN(store::Database* const database, Open(call));
  JsonObject finding;
  DISCERN_TRY(database->Query(
      "SELECT id, source, verdict, rule, time_ms, released, text FROM screen_findings WHERE id = ?",
      {scrubber.Scrub(ToLower(Trim(id)))}, [&](const store::Row& row) {
        finding = Describe(row);
        finding["text"] = row.Text(6);
      }));
  if (finding.empty()) return Unknown(id);
  return finding;
}

Result<JsonArray> RecentFindings(const Call& call) {
  DISCERN_ASSIGN(store::Database* const database, Open(call));
  JsonArray findings;
  DISCERN_TRY(
      database->Query("SELECT id, source, verdict, rule, time_ms, released FROM screen_findings"
                      " ORDER BY time_ms DESC LIMIT 50",
                      {}, [&](const store::Row& row) { findings.emplace_back(Describe(row)); }));
  return findings;
}

Status SetStanding(const Call& call, std::string_view id, Standing standing) {
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  DISCERN_ASSIGN(store::Database* const database, Open(call));
  DISCERN_ASSIGN(
      const int64_t changed,
      database->Execute("UPDATE screen_findings SET released = ? WHERE id = ?",
                        {standing == Standing::kReleased, scrubber.Scrub(ToLower(Trim(id)))}));
  if (changed == 0) return Unknown(id);
  return {};
}

}  // namespace discern::engine
