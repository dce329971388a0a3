#include "engine/agent_tool.h"

namespace discern::engine {
namespace {

Result<JsonObject> Find(Call& call, const JsonObject& input) {
  DISCERN_TRY(AskHostPermission(call, "grep", GetString(input, "query").value_or("")));
  DISCERN_ASSIGN(const JsonObject reply, Invoke(call, "find", input));
  return Pick(reply, {"text"});
}

const Registered<AgentTool> kFind({
    .name = "jev_find",
    .description = "Find where something is handled in the project's code, from a question, name "
                   "or bug report. Gives the best files and lines; use grep for every occurrence.",
    .schema = R"({"type": "object", "required": ["query"], "additionalProperties": false,
      "properties": {"query": {"type": "string"}}})",
    .run = Find,
    .available = [](Call& call) { return call.config().Enabled("find"); },
});

}  // namespace
}  // namespace discern::engine
