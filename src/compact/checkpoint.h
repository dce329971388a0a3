#pragma once

#include <string>

#include "transcript/message.h"

namespace discern::compact {

// The conversation as one text, for a host that replaces its history with a summary.
std::string Checkpoint(transcript::Messages messages);

// Of texts and tool inputs, at four bytes a token.
size_t EstimateTokens(transcript::Messages messages);

}  // namespace discern::compact
