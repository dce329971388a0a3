#pragma once

#include <string_view>

#include "engine/call.h"
#include "secrets/scrubber.h"

// The user's yes to sending a secret somewhere, kept for the conversation of `call`. A recipient is
// a host name, or any other text that identifies one. Without a conversation nothing is kept.
namespace discern::engine {

void RememberConsent(const Call& call, const secrets::Scrubbed& secret_id,
                     std::string_view recipient);
bool HasConsent(const Call& call, const secrets::Scrubbed& secret_id, std::string_view recipient);

// For a message that the user typed. Its secrets become known, and each may go to the hosts that
// the message names.
Status NotePastedSecrets(const Call& call, std::string_view message);

}  // namespace discern::engine
