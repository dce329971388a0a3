#pragma once

#include <cstdint>
#include <vector>

#include "transcript/message.h"

namespace discern::compact {

// What the rules make of a tool result. From kRecent on, it is protected; the later, the sooner.
enum class Standing : std::uint8_t {
  kSuperseded,  // The call was made again, or its output repeated.
  kOrdinary,
  kRecent,
  kFileInHand,  // The latest read of a file that is being edited.
  kOpenError,
  kInstructions,
};

// One for each message. The last `recent` messages are recent.
std::vector<Standing> StandingsOf(transcript::Messages messages, size_t recent);

}  // namespace discern::compact
