#include "hooks/outcome.h"

#include "secrets/scrubber.h"

namespace discern::hooks {
namespace {

// Claude Code ignores a replacement that lacks the tool's own shape, and hands on the original.
Json Emptied(Json response) {
  secrets::ForEachString(response, [](boost::json::string& text, std::string_view name) {
    const bool is_tag = name == "type" || name == "mode" || name == "status";
    if (!is_tag && !text.empty()) text = "[…]";
  });
  return response;
}

// Codex takes only text in place of a result.
std::string AsText(const Json& response) {
  if (response.is_string()) return std::string(response.get_string());
  if (!response.is_object() || !response.get_object().contains("content")) return ToJson(response);
  const JsonObject& result = response.get_object();
  std::string text;
  for (const Json& part : GetArray(result, "content")) {
    if (!part.is_object()) continue;
    const JsonObject& fields = part.get_object();
    const JsonObject& holder = fields.contains("resource") ? GetObject(fields, "resource") : fields;
    AddLine(text, GetString(holder, "text").value_or("[…] A part that is not text is left out."));
  }
  if (const JsonObject& data = GetObject(result, "structuredContent"); !data.empty()) {
    AddLine(text, ToJson(data));
  }
  return text.empty() ? ToJson(response) : text;
}

void RenderBeforeTool(Host host, const Outcome& outcome, JsonObject& specific) {
  if (outcome.ruling == Ruling::kAsk || outcome.ruling == Ruling::kDeny) {
    specific["permissionDecision"] = outcome.ruling == Ruling::kAsk ? "ask" : "deny";
    specific["permissionDecisionReason"] = "discern: " + outcome.reason;
  }
  if (!outcome.replacement || outcome.ruling == Ruling::kDeny) return;
  // Codex takes no new input without this, and still asks as it would have. Claude Code would not.
  if (host == Host::kCodex) specific["permissionDecision"] = "allow";
  specific["updatedInput"] = *outcome.replacement;
}

}  // namespace

void AddLine(std::string& text, std::string_view line) {
  if (!text.empty() && !line.empty()) text += '\n';
  text += line;
}

Outcome Failed(const Event& event, const Error& error) {
  const std::string cause = secrets::Scrubber().Scrub(error.message).str();
  Outcome outcome{.for_user = "discern: " + cause};
  if (event.moment == Moment::kBeforeTool) {
    outcome.ruling = Ruling::kDeny;
    outcome.reason = "the call could not be checked: " + cause;
  } else if (const Json* response = event.fields.if_contains("tool_response")) {
    outcome.replacement = event.host == Host::kCodex ? Json("[…]") : Emptied(*response);
    outcome.for_model = "discern holds this result back, as it could not be checked: " + cause;
  }
  return outcome;
}

JsonObject Render(const Event& event, const Outcome& outcome) {
  JsonObject reply;
  JsonObject specific;
  std::string context = outcome.for_model;
  const bool replaces_result = event.moment == Moment::kAfterTool && outcome.replacement;
  if (event.moment == Moment::kBeforeTool) {
    RenderBeforeTool(event.host, outcome, specific);
  } else if (event.moment == Moment::kPermission && outcome.ruling == Ruling::kAllow) {
    specific["decision"] = JsonObject{{"behavior", "allow"}};
  } else if (event.moment == Moment::kStop && outcome.ruling == Ruling::kDeny) {
    reply = {{"decision", "block"}, {"reason", outcome.reason}};
  } else if (replaces_result && event.host == Host::kClaudeCode) {
    specific["updatedToolOutput"] = *outcome.replacement;
  } else if (replaces_result) {
    AddLine(context, "The tool ran. This is its output as discern hands it on:");
    AddLine(context, AsText(*outcome.replacement));
    reply = {{"decision", "block"}, {"reason", std::exchange(context, "")}};
  }
  const bool takes_context = event.moment != Moment::kPermission && event.moment != Moment::kStop;
  if (takes_context && !context.empty()) specific["additionalContext"] = context;
  if (!specific.empty()) {
    specific["hookEventName"] = event.name();
    reply["hookSpecificOutput"] = std::move(specific);
  }
  if (!outcome.for_user.empty()) reply["systemMessage"] = outcome.for_user;
  return reply;
}

}  // namespace discern::hooks
