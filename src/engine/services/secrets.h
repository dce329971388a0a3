#pragma once

#include <string>

#include "engine/call.h"
#include "secrets/scrubber.h"

namespace discern::engine {

// The project's scrubber, for all text bound for a service, the disk or a log. It works whatever
// `scrub.enabled` says, and its placeholders are the same in each of the user's processes. Fails
// only when the `scrub` settings hold a malformed pattern.
Result<secrets::Scrubber> ScrubberOf(const Call& call);

// The key of the engine's services that know a project's secrets. A host may open one folder
// several times, and what was masked through one must restore through the others.
std::string SecretsScope(const Call& call);

}  // namespace discern::engine
