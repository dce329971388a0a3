#pragma once

#include "base/files.h"
#include "hooks/event.h"

namespace discern::hooks {

// The end of a host's own record of a conversation, as the engine's `messages`. Neither host
// promises its format, so a line that is not understood is passed over.
Result<JsonArray> ReadTranscript(Host host, const Path& file);

}  // namespace discern::hooks
