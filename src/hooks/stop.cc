#include "hooks/handlers.h"
#include "hooks/transcript.h"

namespace discern::hooks {

// The engine caps how often the agent is sent back; Codex has no limit of its own.
Result<Outcome> OnStop(engine::Call& call, const Event& event) {
  const std::string_view transcript = event.Text("transcript_path");
  if (transcript.empty() || !call.config().Enabled("doneCheck")) return Outcome();
  DISCERN_ASSIGN(JsonArray messages, ReadTranscript(event.host, transcript));
  // The file may lag behind.
  if (const std::string_view text = event.Text("last_assistant_message"); !text.empty()) {
    Json last = JsonObject{{"role", "assistant"}, {"text", text}};
    if (messages.empty() || messages.back() != last) messages.push_back(std::move(last));
  }
  const bool waits = !GetArray(event.fields, "background_tasks").empty() ||
                     !GetArray(event.fields, "session_crons").empty();
  JsonObject request{{"nudge", true}, {"background", waits}};
  request["messages"] = std::move(messages);
  DISCERN_ASSIGN(const JsonObject checked, Serve(call, "done", request));
  const auto nudge = GetString(checked, "nudge");
  if (!nudge) return Outcome();
  return Outcome{.ruling = Ruling::kDeny, .reason = std::string(*nudge)};
}

}  // namespace discern::hooks
