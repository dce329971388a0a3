#include "engine/lab/runs.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "base/json_schema.h"
#include "base/utf8.h"
#include "engine/activity.h"
#include "engine/lab/execute.h"
#include "engine/lab/steps.h"
#include "engine/services/secrets.h"
#include "engine/services/store.h"
#include "pipeline/comparison.h"
#include "pipeline/snapshot.h"

namespace discern::engine::lab {
namespace {

using secrets::Scrubbed;

// `project` and `id` are digests. `summary` is JSON, and `run` compressed JSON.
constexpr std::array<secrets::Literal, 1> kSteps = {R"(
  CREATE TABLE lab_runs(project TEXT NOT NULL, id TEXT NOT NULL UNIQUE, summary TEXT NOT NULL,
                        run BLOB NOT NULL);
  CREATE TABLE lab_projects(project TEXT PRIMARY KEY))"};
constexpr store::Schema kSchema = {"lab", kSteps};

Result<store::Database*> Runs(const Call& call) {
  store::Database& database = StateDatabase(call.engine);
  DISCERN_TRY(database.Migrate(kSchema));
  return &database;
}

JsonArray DescribeRecords(const pipeline::WorkingSet& set) {
  JsonArray records;
  for (const pipeline::Stage& stage : set.stages) {
    JsonObject record{{"name", stage.name}, {"note", stage.note}, {"ms", Rounded(stage.ms, 1)}};
    record.insert(stage.details.begin(), stage.details.end());
    record.insert(stage.verbose.begin(), stage.verbose.end());
    records.emplace_back(std::move(record));
  }
  return records;
}

Status CheckRun(const Json& run) {
  static const JsonObject schema = *ParseJsonObject(R"({
    "type": "object", "required": ["name", "query", "texts", "steps"], "properties": {
      "name": {"type": "string", "maxLength": 200}, "query": {"type": "string", "minLength": 1},
      "specimen": {"type": "boolean"},
      "texts": {"type": "array", "maxItems": 20000, "items": {"type": "string"}},
      "steps": {"type": "array", "items": {"type": "object", "required": ["params"], "properties": {
        "params": {"type": "object"}, "failed": {"type": "string"}, "set": {"type": "object"},
        "metrics": {"type": "object", "additionalProperties": {"type": "number"}},
        "records": {"type": "array", "items": {"type": "object", "required": ["name", "note"],
          "properties": {"name": {"type": "string"}, "note": {"type": "string"}}}}}}}}})");
  DISCERN_TRY(CheckSchema(run, schema));
  DISCERN_TRY(CheckSteps(StepsOf(run.get_object())));
  for (const Json& step : GetArray(run.get_object(), "steps")) {
    if (GetString(step.get_object(), "failed")) continue;
    DISCERN_TRY(pipeline::Restore(GetObject(step.get_object(), "set"),
                                  GetArray(run.get_object(), "texts")));
  }
  return {};
}

// The line on which run number `wanted`, from 0, starts in an export that is valid JSON.
size_t LineOfRun(std::string_view text, size_t wanted) {
  static const RE2 token(R"(("(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*.*?\*/|\S))", [] {
    RE2::Options options(RE2::Latin1);
    options.set_dot_nl(true);
    return options;
  }());
  re2::StringPiece rest(text.data(), text.size());
  re2::StringPiece found;
  bool in_runs = false;
  size_t depth = 0;
  while (RE2::FindAndConsume(&rest, token, &found)) {
    const char first = found[0];
    if (first == '/') continue;
    if (depth == 1 && first == '"') in_runs = found == R"("runs")";
    if (depth == 2 && in_runs) {
      if (wanted == 0) return 1 + std::count(text.data(), found.data(), '\n');
      if (first == ',') --wanted;
    }
    if (first == '[' || first == '{') ++depth;
    if (first == ']' || first == '}') --depth;
  }
  return 1;
}

}  // namespace

JsonObject NewRun(std::string_view name, std::string_view query) {
  return {{"id", Scrubbed::RandomId().str()},
          {"name", name},
          {"query", query},
          {"specimen", false},
          {"texts", JsonArray()},
          {"steps", JsonArray()}};
}

Status ExtendRun(const Call& call, JsonObject& run, size_t keep, const JsonArray& steps) {
  JsonArray& recorded = run.at("steps").as_array();
  JsonArray& texts = run.at("texts").as_array();
  while (!recorded.empty() &&
         (recorded.size() > keep || GetString(recorded.back().as_object(), "failed"))) {
    recorded.pop_back();
  }
  JsonArray all = StepsOf(run);
  all.insert(all.end(), steps.begin(), steps.end());
  DISCERN_TRY(CheckSteps(all));
  pipeline::WorkingSet set{.query = std::string(*GetString(run, "query"))};
  if (recorded.empty()) {
    texts.clear();
  } else {
    DISCERN_ASSIGN(set, pipeline::Restore(GetObject(recorded.back().get_object(), "set"), texts));
  }

  bool stopped = false;
  for (const Json& step : steps) {
    JsonObject record{{"params", step}, {"startedAt", FormatTime(NowMs())}};
    if (stopped) {
      record["failed"] = "not run, as an earlier stage failed";
    } else if (auto metrics = Execute(call, step.get_object(), set, texts)) {
      record["metrics"] = *std::move(metrics);
      record["records"] = DescribeRecords(set);
      record["set"] = pipeline::Snapshot(set, texts);
    } else {
      record["failed"] = metrics.error().message;
      stopped = true;
    }
    recorded.emplace_back(std::move(record));
    DISCERN_TRY(StoreRun(call, run));
  }
  return steps.empty() ? StoreRun(call, run) : Status();
}

JsonArray StepsOf(const JsonObject& run) {
  JsonArray steps;
  for (const Json& step : GetArray(run, "steps")) steps.push_back(step.at("params"));
  return steps;
}

Result<std::vector<JsonObject>> ParseRuns(std::string_view text) {
  DISCERN_ASSIGN(const JsonObject file, ParseJsonObject(text));
  if (GetInteger(file, "discernLab") != kRunFormat || GetArray(file, "runs").empty()) {
    return Fail(ErrorCode::kInvalid,
                "line 1: expected a lab export: {{\"discernLab\": {}, \"runs\": […]}}", kRunFormat);
  }
  std::vector<JsonObject> runs;
  for (const Json& run : GetArray(file, "runs")) {
    if (const Status checked = CheckRun(run); !checked) {
      return Fail(ErrorCode::kInvalid, "line {}, run {}: {}", LineOfRun(text, runs.size()),
                  runs.size() + 1, checked.error().message);
    }
    runs.push_back(run.get_object());
    runs.back()["id"] = Scrubbed::RandomId().str();
  }
  return runs;
}

Status StoreRun(const Call& call, const JsonObject& run) {
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  DISCERN_ASSIGN(store::Database * runs, Runs(call));
  const Scrubbed summary =
      scrubber.ScrubJson(JsonObject{{"id", run.at("id")},
                                    {"name", run.at("name")},
                                    {"query", run.at("query")},
                                    {"specimen", GetBool(run, "specimen") == true},
                                    {"steps", StepsOf(run)},
                                    {"totals", pipeline::TotalsOf(run)}});
  const Scrubbed whole = scrubber.ScrubJson(run);
  const Scrubbed project = ProjectKey(call.project->root);
  DISCERN_TRY(runs->Execute("INSERT OR IGNORE INTO lab_projects VALUES(?)", {project}));
  DISCERN_TRY(
      runs->Execute("INSERT INTO lab_runs VALUES(?, ?, ?, ?) "
                    "ON CONFLICT(id) DO UPDATE SET summary = excluded.summary, run = excluded.run",
                    {project, Scrubbed::Digest(*GetString(run, "id")), summary,
                     store::Parameter::Compressed(whole)}));
  return {};
}

Result<JsonObject> LoadRun(const Call& call, std::string_view id) {
  DISCERN_ASSIGN(store::Database * runs, Runs(call));
  Result<std::string> text =
      Fail(ErrorCode::kNotFound, "this project has no run {}", OneLine(id, 40));
  DISCERN_TRY(runs->Query("SELECT run FROM lab_runs WHERE project = ? AND id = ?",
                          {ProjectKey(call.project->root), Scrubbed::Digest(id)},
                          [&](const store::Row& row) { text = row.Decompressed(0); }));
  if (!text) return std::unexpected(text.error());
  return ParseJsonObject(*text);
}

Status DeleteRun(const Call& call, std::string_view id) {
  DISCERN_ASSIGN(store::Database * runs, Runs(call));
  DISCERN_TRY(runs->Execute("DELETE FROM lab_runs WHERE project = ? AND id = ?",
                            {ProjectKey(call.project->root), Scrubbed::Digest(id)}));
  return {};
}

Result<JsonArray> ListRuns(const Call& call) {
  DISCERN_ASSIGN(store::Database * runs, Runs(call));
  JsonArray listed;
  DISCERN_TRY(runs->Query("SELECT summary FROM lab_runs WHERE project = ? ORDER BY rowid DESC",
                          {ProjectKey(call.project->root)}, [&](const store::Row& row) {
                            if (auto summary = ParseJson(row.Text(0))) listed.push_back(*summary);
                          }));
  return listed;
}

Status AddSpecimenOnce(const Call& call) {
  DISCERN_ASSIGN(store::Database * runs, Runs(call));
  DISCERN_ASSIGN(const int64_t known,
                 runs->QueryInteger("SELECT count(*) FROM lab_projects WHERE project = ?",
                                    {ProjectKey(call.project->root)}));
  if (known > 0) return {};
  JsonObject run = NewRun("Retry limit", "How do I change how many times a failed job is retried?");
  run["specimen"] = true;
  DISCERN_ASSIGN(const Json steps, ParseJson(R"([{"stage": "search", "provider": "sample"},
    {"stage": "dedupe"}, {"stage": "gate", "judge": "local"}, {"stage": "trim"}])"));
  return ExtendRun(call, run, 0, steps.get_array());
}

}  // namespace discern::engine::lab
