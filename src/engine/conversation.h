#pragma once

#include <string>
#include <string_view>

#include "engine/call.h"

// What the user has said in the call's conversation. It is kept in memory, for the most recent
// conversations: when it is lost, the user is asked again.
namespace discern::engine {

// Takes note of a message that the user typed.
void NotePrompt(const Call& call, std::string_view text);

// The start of the user's latest message, or nothing. It is not scrubbed.
std::string LastPrompt(const Call& call);

// Whether the user typed this very URL.
bool UserNamed(const Call& call, std::string_view url);

// For a URL on a local or private network. Succeeds if the user typed its origin, or agrees when
// the host asks; that is asked once.
Status AllowPrivateOrigin(const Call& call, std::string_view url);

}  // namespace discern::engine
