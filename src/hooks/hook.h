#pragma once

#include "engine/call.h"
#include "hooks/event.h"

namespace discern::hooks {

// Handles the event, writes the reply to standard output and ends the process, all within `limit`:
// a host lets the action go ahead when a hook fails or is late. `settings` override the user's.
[[noreturn]] void AnswerAndExit(engine::Engine& engine, const Event& event,
                                const JsonObject& settings, Milliseconds limit);

}  // namespace discern::hooks
