#include "engine/agent_tool.h"

#include "base/json_schema.h"
#include "base/utf8.h"
#include "engine/audit.h"
#include "engine/services/secrets.h"

namespace discern::engine {

Result<JsonObject> RunAgentTool(Call& call, std::string_view name, const JsonObject& input) {
  const AgentTool* tool = Registered<AgentTool>::Find(name);
  if (tool == nullptr)
    return Fail(ErrorCode::kNotFound, "there is no tool `{}`", OneLine(name, 40));
  DISCERN_TRY(CheckSchema(input, ParseJsonObject(tool->schema).value()));
  Result<JsonObject> reply = tool->run(call, input);
  if (!reply) {
    // A wrong address or argument is the agent's to mend, and no reason to alarm the user.
    const ErrorCode code = reply.error().code;
    const bool serious = name != "webfetch" && code != ErrorCode::kInvalid &&
                         code != ErrorCode::kNotFound && code != ErrorCode::kCancelled;
    Audit(call, {.kind = "error",
                 .severity = serious ? Severity::kError : Severity::kInfo,
                 .subject = std::string(name),
                 .decision = "failed",
                 .reason = reply.error().message});
    return reply;
  }
  if (call.config().Enabled("scrub")) {
    DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
    scrubber.MaskJson((*reply)["text"]);
  }
  return reply;
}

Status AskHostPermission(const Call& call, std::string_view action, std::string_view resource) {
  if (!call.ask_host) return {};
  DISCERN_TRY(call.ask_host("permit", {{"action", action}, {"resource", resource}}, call.deadline));
  return {};
}

JsonObject Pick(const JsonObject& object, std::initializer_list<std::string_view> keys) {
  JsonObject picked;
  for (const std::string_view key : keys) {
    const Json* value = object.if_contains(key);
    if (value != nullptr && !value->is_null()) picked[key] = *value;
  }
  return picked;
}

}  // namespace discern::engine
