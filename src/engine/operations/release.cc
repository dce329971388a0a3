#include "engine/operation.h"
#include "engine/services/screen_findings.h"

namespace discern::engine {
namespace {

Result<JsonObject> Release(Call& call, const JsonObject& request) {
  const std::string_view id = GetString(request, "id").value_or("");
  const bool undo = GetBool(request, "undo").value_or(false);
  DISCERN_TRY(SetStanding(call, id, undo ? Standing::kWithheld : Standing::kReleased));
  return ReadFinding(call, id);
}

Result<JsonObject> Findings(Call& call, const JsonObject& request) {
  if (const auto id = GetString(request, "id")) return ReadFinding(call, *id);
  DISCERN_ASSIGN(JsonArray findings, RecentFindings(call));
  return JsonObject{{"findings", std::move(findings)}};
}

// Only the user may see or release removed text, so a model is offered neither of these.
const Registered<Operation> kRelease({
    .name = "release",
    .description =
        "Let a passage that screening removed or flagged pass from now on, and return it.",
    .schema =
        R"({"type": "object", "required": ["id"], "additionalProperties": false, "properties": {
      "id": {"type": "string", "description": "A finding's id."},
      "undo": {"type": "boolean", "description": "Screen the passage again."}
    }})",
    .offered = kCli | kRpc,
    .handler = Release,
});

const Registered<Operation> kFindings({
    .name = "findings",
    .description = "List what screening lately removed or flagged, or return one such passage.",
    .schema = R"({"type": "object", "additionalProperties": false, "properties": {
      "id": {"type": "string", "description": "A finding's id."}
    }})",
    .offered = kCli | kRpc,
    .handler = Findings,
});

}  // namespace
}  // namespace discern::engine
