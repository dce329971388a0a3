#include "find/find.h"

#include "engine/operation.h"
#include "engine/services/judge.h"
#include "engine/services/models.h"
#include "engine/services/secrets.h"
#include "find/reply.h"

namespace discern::engine {
namespace {

// The way to `root` from the project, as a start for paths that an agent can open.
std::string PrefixOf(const Path& root, const Path& project) {
  if (!IsWithin(root, project)) return (root / "").string();
  const Path relative = root.lexically_relative(project);
  return relative == "." ? "" : (relative / "").string();
}

Result<JsonObject> FindCode(Call& call, const JsonObject& request) {
  if (call.via != kCli && !call.config().Enabled("find")) {
    return Fail(ErrorCode::kDenied, "find is turned off; set `find` to true in the configuration");
  }
  const JsonObject& settings = call.config().Section("find");
  DISCERN_ASSIGN(const Path root, call.ResolvePath(GetString(request, "root").value_or(".")));
  const find::Request wanted = {
      .query = std::string(GetString(request, "query").value_or("")),
      .root = root,
      .limit = static_cast<size_t>(
          GetInteger(request, "limit").value_or(GetInteger(settings, "limit").value_or(1))),
      .cache = CacheFolder() / "indexes",
      .walk = {.exclude = GetStrings(settings, "exclude"),
               .max_files = static_cast<size_t>(GetInteger(settings, "maxFiles").value_or(1))}};

  find::Rerankers rerankers;
  if (GetBool(settings, "semantic") == true) {
    rerankers.meanings = [&] { return GetModel<find::Meanings>(call, find::Meanings::kModel); };
  }
  DISCERN_ASSIGN(rerankers.judge, HostedJudge(call));
  std::shared_ptr<const judge::CheckTable> checks;
  if (rerankers.judge) {
    DISCERN_ASSIGN(checks, Checks(call));
    rerankers.check = checks->Find("location");
  }
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  DISCERN_ASSIGN(const find::Report report, find::Find(wanted, scrubber, rerankers, call.deadline));
  return find::ToReply(report, PrefixOf(root, call.project->root));
}

const Registered<Operation> kFind({
    .name = "find",
    .description =
        "Find where something is handled in the project's code. Give a question (\"where are "
        "retries scheduled?\"), a name or a whole bug report; get the best files with their "
        "matching lines. It ranks, so use grep when you need every occurrence of an exact string.",
    .schema = R"({
      "type": "object",
      "additionalProperties": false,
      "required": ["query"],
      "properties": {
        "query": {"type": "string", "minLength": 1, "maxLength": 200000,
                  "description": "What to find, in plain words or as a name."},
        "root": {"type": "string", "description": "A folder to search instead of the whole project."},
        "limit": {"type": "integer", "minimum": 1, "maximum": 100,
                  "description": "How many files to return; 10 by default."}
      }
    })",
    .handler = FindCode,
});

}  // namespace
}  // namespace discern::engine
