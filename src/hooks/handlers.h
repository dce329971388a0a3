#pragma once

#include <string_view>

#include "engine/call.h"
#include "hooks/event.h"
#include "hooks/outcome.h"

// One function for each moment. Each turns the event into requests to the engine's operations.
namespace discern::hooks {

// In prompt.cc.
Result<Outcome> OnPrompt(engine::Call& call, const Event& event);

// In tool_call.cc.
Result<Outcome> BeforeTool(engine::Call& call, const Event& event);
Result<Outcome> OnPermissionRequest(engine::Call& call, const Event& event);
// For a call that ran: if the user was asked about a secret in it, the answer was yes.
void NoteConsent(engine::Call& call, const Event& event);

// In tool_result.cc.
Result<Outcome> AfterTool(engine::Call& call, const Event& event);
Result<Outcome> AfterFailedTool(engine::Call& call, const Event& event);

// In stop.cc.
Result<Outcome> OnStop(engine::Call& call, const Event& event);

// Invokes an operation, and counts it as evidence that the host really calls discern.
Result<JsonObject> Serve(engine::Call& call, std::string_view operation, const JsonObject& request);

// What a Codex user types, followed by a code, to let one refused call run.
inline constexpr std::string_view kAllowPhrase = "discern allow ";

}  // namespace discern::hooks
