#include "base/strings.h"
#include "base/utf8.h"
#include "engine/lab/runs.h"
#include "engine/operation.h"
#include "pipeline/comparison.h"

namespace discern::engine {
namespace {

constexpr unsigned kOffered = kCli | kHttp;
constexpr size_t kLongestName = 60;

constexpr std::string_view kOneRun = R"({"type": "object", "additionalProperties": false,
  "required": ["id"], "properties": {"id": {"type": "string"}}})";

Result<JsonObject> RunSteps(Call& call, const JsonObject& request) {
  const std::string_view query = Trim(GetString(request, "query").value_or(""));
  JsonObject run = lab::NewRun(OneLine(query, kLongestName), query);
  if (const auto id = GetString(request, "id")) {
    const Json new_id = run["id"];
    DISCERN_ASSIGN(run, lab::LoadRun(call, *id));
    if (GetBool(request, "branch") == true) {
      run["id"] = new_id;
      run["specimen"] = false;
    }
  } else if (query.empty()) {
    return Fail(ErrorCode::kInvalid, "a new run needs a `query`");
  }
  if (const auto name = GetString(request, "name")) run["name"] = *name;
  const size_t keep = GetInteger(request, "keep").value_or(GetArray(run, "steps").size());
  DISCERN_TRY(lab::ExtendRun(call, run, keep, GetArray(request, "steps")));
  return lab::LoadRun(call, *GetString(run, "id"));
}

Result<JsonObject> List(Call& call, const JsonObject& /*request*/) {
  DISCERN_ASSIGN(JsonArray runs, lab::ListRuns(call));
  return JsonObject{{"runs", std::move(runs)}};
}

Result<JsonObject> Get(Call& call, const JsonObject& request) {
  return lab::LoadRun(call, *GetString(request, "id"));
}

Result<JsonObject> Rename(Call& call, const JsonObject& request) {
  DISCERN_ASSIGN(JsonObject run, Get(call, request));
  run["name"] = request.at("name");
  DISCERN_TRY(lab::StoreRun(call, run));
  return List(call, {});
}

Result<JsonObject> Delete(Call& call, const JsonObject& request) {
  DISCERN_TRY(lab::DeleteRun(call, *GetString(request, "id")));
  return List(call, {});
}

Result<std::vector<JsonObject>> LoadRuns(const Call& call, const JsonObject& request) {
  std::vector<JsonObject> runs;
  for (const std::string& id : GetStrings(request, "ids")) {
    DISCERN_ASSIGN(JsonObject run, lab::LoadRun(call, id));
    runs.push_back(std::move(run));
  }
  return runs;
}

Result<JsonObject> Compare(Call& call, const JsonObject& request) {
  DISCERN_ASSIGN(const auto runs, LoadRuns(call, request));
  return pipeline::CompareRuns(runs);
}

Result<JsonObject> Export(Call& call, const JsonObject& request) {
  DISCERN_ASSIGN(const auto runs, LoadRuns(call, request));
  if (GetString(request, "format") == "csv") return JsonObject{{"text", pipeline::RunsAsCsv(runs)}};
  // A run a line, so that the line in an error tells which.
  std::vector<std::string> lines;
  lines.reserve(runs.size());
  for (const JsonObject& run : runs) lines.push_back(ToJson(run));
  return JsonObject{{"text", fmt::format("{{\"discernLab\": {}, \"runs\": [\n{}\n]}}\n",
                                         lab::kRunFormat, Join(lines, ",\n"))}};
}

Result<JsonObject> Import(Call& call, const JsonObject& request) {
  DISCERN_ASSIGN(const auto runs, lab::ParseRuns(*GetString(request, "text")));
  for (const JsonObject& run : runs) DISCERN_TRY(lab::StoreRun(call, run));
  return List(call, {});
}

const Registered<Operation> kRun({
    .name = "lab_run",
    .description = "Run pipeline steps, as a new run or after those of a recorded one.",
    .schema = R"({"type": "object", "additionalProperties": false, "properties": {
      "query": {"type": "string", "maxLength": 20000, "description": "The question of a new run"},
      "id": {"type": "string", "description": "The run to go on from"},
      "keep": {"type": "integer", "minimum": 0, "maximum": 1000, "description": "How many of its steps to keep; default all"},
      "branch": {"type": "boolean", "description": "Leave that run as it is, and record a new one"},
      "name": {"type": "string", "minLength": 1, "maxLength": 200},
      "steps": {"type": "array"}}})",
    .offered = kOffered,
    .handler = RunSteps,
});

const Registered<Operation> kList({
    .name = "lab_list",
    .description = "List the project's recorded runs.",
    .schema = R"({"type": "object", "additionalProperties": false})",
    .offered = kOffered,
    .handler = List,
});

const Registered<Operation> kGet({"lab_get", "Give a recorded run.", kOneRun, kOffered, Get});
const Registered<Operation> kDelete({"lab_delete", "Delete a run.", kOneRun, kOffered, Delete});

const Registered<Operation> kRename({
    .name = "lab_rename",
    .description = "Rename a run.",
    .schema = R"({"type": "object", "additionalProperties": false, "required": ["id", "name"],
      "properties": {"id": {"type": "string"},
                     "name": {"type": "string", "minLength": 1, "maxLength": 200}}})",
    .offered = kOffered,
    .handler = Rename,
});

const Registered<Operation> kCompare({
    .name = "lab_compare",
    .description = "Compare runs with the first of them.",
    .schema =
        R"({"type": "object", "additionalProperties": false, "required": ["ids"], "properties": {
      "ids": {"type": "array", "minItems": 1, "maxItems": 50, "items": {"type": "string"}}}})",
    .offered = kOffered,
    .handler = Compare,
});

const Registered<Operation> kExport({
    .name = "lab_export",
    .description = "Write runs as JSON, or their final results as CSV.",
    .schema =
        R"({"type": "object", "additionalProperties": false, "required": ["ids"], "properties": {
      "ids": {"type": "array", "minItems": 1, "maxItems": 50, "items": {"type": "string"}},
      "format": {"enum": ["json", "csv"]}}})",
    .offered = kOffered,
    .handler = Export,
});

const Registered<Operation> kImport({
    .name = "lab_import",
    .description = "Add the runs of an exported JSON file.",
    .schema = R"({"type": "object", "additionalProperties": false, "required": ["text"],
      "properties": {"text": {"type": "string"}}})",
    .offered = kOffered,
    .handler = Import,
});

}  // namespace
}  // namespace discern::engine
