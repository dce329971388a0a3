#pragma once

#include <functional>

#include "engine/audit.h"

namespace discern::engine {

// Gets {severity, title, message, conversation}, from any thread.
using ToastSink = std::function<void(JsonObject toast)>;

// For a front end that can show toasts. Call it before the project serves a request.
void SetToastSink(Project& project, ToastSink sink);

// Shows a toast, where the front end can; a problem that repeats, once a minute. The text must be
// free of secrets.
void ShowToast(const Call& call, Severity severity, std::string_view title,
               std::string_view message);

// Whether the user's `toasts` floors let an event of this kind through.
bool ReachesToastFloor(const Config& config, std::string_view kind, Severity severity);

}  // namespace discern::engine
