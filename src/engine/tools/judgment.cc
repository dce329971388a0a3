#include "engine/agent_tool.h"
#include "engine/services/judge.h"

namespace discern::engine {
namespace {

Result<JsonObject> AsText(const Result<JsonObject>& reply) {
  if (!reply) return reply;
  return JsonObject{{"text", ToJson(*reply)}};
}

Result<JsonObject> Decide(Call& call, const JsonObject& input) {
  return AsText(Invoke(call, "decide", input));
}

Result<JsonObject> JudgeMany(Call& call, const JsonObject& input) {
  JsonObject request = Pick(input, {"summary", "items", "question", "shared_context"});
  request["aggregate"] = GetString(input, "aggregate").value_or("none");
  return AsText(Invoke(call, "judge_many", request));
}

bool CanJudge(Call& call) { return call.config().Enabled("tools") && HasGeneralJudge(call); }

const Registered<AgentTool> kDecide({
    .name = "jev_decide",
    .description =
        "Get probabilities for typed questions about verbatim text. noul: yes/no; choice: criteria "
        "is {option: meaning}; score: criteria lists levels, lowest first. Act at 0.85 or more, "
        "flag 0.5-0.85, else ask the user. Prefer an exact test if one exists.",
    .schema =
        R"({"type": "object", "required": ["state", "questions"], "additionalProperties": false,
      "properties": {
        "summary": {"type": "string"},
        "state": {"type": "object", "additionalProperties": {"type": "string"}},
        "questions": {"type": "array", "items": {
          "type": "object", "required": ["id", "type", "instructions"], "properties": {
            "id": {"type": "string"}, "type": {"type": "string", "enum": ["noul", "choice", "score"]},
            "instructions": {"type": "string"}, "criteria": {}}}}}})",
    .run = Decide,
    .available = CanJudge,
});

const Registered<AgentTool> kJudgeMany({
    .name = "jev_judge_many",
    .description = "Ask one jev_decide question of each item, to rank or filter them.",
    .schema =
        R"({"type": "object", "required": ["items", "question"], "additionalProperties": false,
      "properties": {
        "summary": {"type": "string"},
        "items": {"type": "array", "items": {"type": "string"}},
        "question": {"type": "object", "required": ["type", "instructions"], "properties": {
          "type": {"type": "string", "enum": ["noul", "choice", "score"]},
          "instructions": {"type": "string"}, "criteria": {}}},
        "shared_context": {"type": "object"},
        "aggregate": {"type": "string", "enum": ["none", "mean"]}}})",
    .run = JudgeMany,
    .available = CanJudge,
});

}  // namespace
}  // namespace discern::engine
