#pragma once

#include "engine/call.h"
#include "secrets/scrubber.h"

namespace discern::engine {

// The project's scrubber, for all text bound for a service, the disk or a log. It works whatever
// `scrub.enabled` says, and its placeholders are the same in each of the user's processes. Fails
// only when the `scrub` settings hold a malformed pattern.
Result<secrets::Scrubber> ScrubberOf(const Call& call);

}  // namespace discern::engine
