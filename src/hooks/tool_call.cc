// Before a tool runs: approvals, and putting secrets back.

#include <tuple>

#include "engine/operation.h"
#include "engine/services/secrets.h"
#include "engine/services/tool_use.h"
#include "hooks/handlers.h"
#include "hooks/notes.h"
#include "secrets/placeholder.h"

namespace discern::hooks {
namespace {

using engine::ToolKind;

constexpr size_t kCodeDigits = 8;

JsonArray ResourcesOf(const engine::Call& call, const engine::ToolUse& use) {
  JsonArray resources;
  if (use.kind() == ToolKind::kFetches) {
    resources.emplace_back(GetString(use.input, "url").value_or(""));
  }
  for (const Path& file : use.FilesTouched(call)) {
    // A patch's first line belongs to no file.
    const bool is_unnamed = use.kind() == ToolKind::kPatches && file / "" == use.Resolve("") / "";
    if (!is_unnamed) resources.emplace_back(file.native());
  }
  return resources;
}

// `host` is what the host would do by itself.
Result<JsonObject> Approve(engine::Call& call, const Event& event, std::string_view host) {
  JsonObject request{{"action", event.tool()},
                     {"cwd", event.Text("cwd")},
                     {"subagent", event.IsFromSubagent()},
                     {"host", host}};
  const engine::ToolUse use = engine::ToolUse::From(call, event.ToolRequest());
  if (use.kind() == ToolKind::kRunsCommand) {
    const auto command = GetString(use.input, "command");
    if (!command) return Fail(ErrorCode::kInvalid, "`tool_input.command` must be text");
    request["command"] = *command;
  } else {
    request["input"] = use.input;
    request["resources"] = ResourcesOf(call, use);
  }
  Notes notes(call);
  std::string task = notes.Get(kFirstPromptNote).value_or("");
  AddLine(task, notes.Get(kLastPromptNote).value_or(""));
  request["task"] = task;
  return Serve(call, "approve", request);
}

// Codex cannot be made to ask, so the call is refused until the user types its code.
Outcome AskThroughAgent(const engine::Call& call, const Event& event, std::string_view reason) {
  const std::string code =
      secrets::Scrubbed::Digest(ToJson(event.ToolRequest()), kCodeDigits).str();
  if (Notes(call).Take(kAllowedNote, code)) return {};
  return {.ruling = Ruling::kDeny,
          .reason = fmt::format("{} It needs the user's yes. If they reply with just `{}{}`, make "
                                "the same call again.",
                                reason, kAllowPhrase, code)};
}

Result<Outcome> Vet(engine::Call& call, const Event& event) {
  if (!call.config().Enabled("approvals") ||
      engine::KindOfTool(event.tool()) == ToolKind::kNeedsNoSecret) {
    return Outcome();
  }
  // Should the host mean to ask, a permission request follows.
  DISCERN_ASSIGN(const JsonObject approval, Approve(call, event, "allow"));
  const auto effect = GetString(approval, "effect");
  Outcome outcome{.reason = std::string(GetString(approval, "reason").value_or(""))};
  if (effect == "deny") {
    outcome.ruling = Ruling::kDeny;
  } else if (effect == "ask" && event.host == Host::kCodex) {
    outcome = AskThroughAgent(call, event, outcome.reason);
  } else if (effect == "ask") {
    outcome.ruling = Ruling::kAsk;
  }
  for (const std::string& hint : GetStrings(approval, "hints")) AddLine(outcome.for_model, hint);
  return outcome;
}

// Whatever the settings say: placeholders already handed out must still restore.
Status Restore(engine::Call& call, const Event& event, Outcome& outcome) {
  if (!ToJson(event.input()).contains(secrets::kPlaceholderPrefix)) return {};
  JsonObject request = event.ToolRequest();
  request["canAsk"] = event.host == Host::kClaudeCode;
  DISCERN_ASSIGN(JsonObject restoration, Serve(call, "restore", request));
  const std::string reason(GetString(restoration, "reason").value_or(""));
  const auto verdict = GetString(restoration, "verdict");
  if (Json* input = restoration.if_contains("input")) outcome.replacement = std::move(*input);
  if (verdict == "silent") return {};
  if (verdict != "ask" || !outcome.replacement) {
    outcome = {.ruling = Ruling::kDeny, .reason = reason};
    return {};
  }
  outcome.reason = outcome.ruling == Ruling::kAsk ? outcome.reason + ' ' + reason : reason;
  outcome.ruling = Ruling::kAsk;
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, engine::ScrubberOf(call));
  return Notes(call).Set(kAskedNote, scrubber.ScrubJson(request), event.Text("tool_use_id"));
}

// Some prompts are not about whether the action is safe: they are a question, a plan, or a way out
// of a limit that the user set.
bool IsAboutTheAction(const Event& event) {
  const ToolKind kind = engine::KindOfTool(event.tool());
  const bool is_action = event.tool().starts_with("mcp__") ||
                         (kind != ToolKind::kOther && kind != ToolKind::kNeedsNoSecret);
  return is_action && event.Text("permission_mode") != "plan" &&
         GetBool(event.input(), "dangerouslyDisableSandbox") != true &&
         !GetString(event.input(), "description").value_or("").starts_with("network-access");
}

}  // namespace

Result<Outcome> BeforeTool(engine::Call& call, const Event& event) {
  // The masked input is vetted, so that no reason can quote a secret.
  DISCERN_ASSIGN(Outcome outcome, Vet(call, event));
  if (outcome.ruling != Ruling::kDeny) DISCERN_TRY(Restore(call, event, outcome));
  return outcome;
}

Result<Outcome> OnPermissionRequest(engine::Call& call, const Event& event) {
  if (!call.config().Enabled("approvals") || !IsAboutTheAction(event)) return Outcome();
  Notes notes(call);
  // The request has no id, so it may be discern's own question about a secret.
  DISCERN_ASSIGN(const bool is_asking, notes.HasAny(kAskedNote));
  // Without that note the workspace is a guess, from a folder that the model chose.
  const bool knows_workspace = event.host == Host::kClaudeCode || notes.Get(kRootNote);
  if (is_asking || !knows_workspace) return Outcome();
  DISCERN_ASSIGN(const JsonObject approval, Approve(call, event, "ask"));
  return Outcome{GetString(approval, "effect") == "allow" ? Ruling::kAllow : Ruling::kNone};
}

void NoteConsent(engine::Call& call, const Event& event) {
  const auto asked = Notes(call).Take(kAskedNote, event.Text("tool_use_id"));
  auto request = ParseJsonObject(asked.value_or(""));
  if (!request) return;
  (*request)["confirmed"] = true;
  // If this fails, the user is only asked again.
  std::ignore = engine::Invoke(call, "restore", *request);
}

}  // namespace discern::hooks
