#include "hooks/event.h"

#include "base/json_schema.h"
#include "engine/services/tool_use.h"
#include "secrets/placeholder.h"

namespace discern::hooks {
namespace {

Moment MomentNamed(Host host, std::string_view name) {
  if (name == "UserPromptSubmit") return Moment::kPrompt;
  if (name == "PreToolUse") return Moment::kBeforeTool;
  if (name == "PermissionRequest") return Moment::kPermission;
  if (name == "PostToolUse") return Moment::kAfterTool;
  if (name == "PostToolUseFailure" && host == Host::kClaudeCode) return Moment::kAfterFailedTool;
  return name == "Stop" ? Moment::kStop : Moment::kOther;
}

std::string_view SchemaOf(Moment moment) {
  switch (moment) {
    case Moment::kPrompt:
      return R"({"required": ["prompt"], "properties": {"prompt": {"type": "string"}}})";
    case Moment::kBeforeTool:
    case Moment::kPermission:
      return R"({"required": ["tool_name", "tool_input"], "properties": {
        "tool_name": {"type": "string", "minLength": 1}, "tool_input": {"type": "object"}}})";
    case Moment::kAfterTool:
      return R"({"required": ["tool_name", "tool_response"],
        "properties": {"tool_name": {"type": "string"}}})";
    default:
      return "{}";
  }
}

}  // namespace

std::optional<Host> HostNamed(std::string_view name) {
  if (name == "claude-code") return Host::kClaudeCode;
  if (name == "codex") return Host::kCodex;
  return std::nullopt;
}

Result<Event> Event::Parse(Host host, std::string_view text) {
  Event event{.host = host};
  DISCERN_ASSIGN(event.fields, ParseJsonObject(text));
  if (event.name().empty()) return Fail(ErrorCode::kInvalid, "`hook_event_name` is required");
  event.moment = MomentNamed(host, event.name());
  return event;
}

Status Event::Check() const {
  if (!Text("cwd").starts_with('/')) {
    return Fail(ErrorCode::kInvalid, "the event's `cwd` must be an absolute path");
  }
  // Codex passes a free-form tool's input as it is. It has no members to vet, or to restore into.
  const bool is_free_form = host == Host::kCodex && moment == Moment::kBeforeTool &&
                            !tool().empty() && !Text("tool_input").empty() &&
                            engine::KindOfTool(tool()) == engine::ToolKind::kOther;
  if (is_free_form && secrets::FindPlaceholders(Text("tool_input")).empty()) return {};
  return CheckSchema(fields, ParseJsonObject(SchemaOf(moment)).value());
}

JsonObject Event::ToolRequest() const {
  return {{"tool", tool()}, {"input", input()}, {"cwd", Text("cwd")}};
}

}  // namespace discern::hooks
