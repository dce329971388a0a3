#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "transcript/message.h"

// Whether an agent that has stopped has finished.
namespace discern::done {

enum class Verdict : std::uint8_t { kDone, kUnfinished, kUnsure };

std::string_view Name(Verdict verdict);

struct Finding {
  Verdict verdict = Verdict::kUnsure;
  std::string_view rule;
  std::string reason;
};

struct Turn {
  transcript::Messages messages;
  std::string workspace;
  bool interrupted = false;
  bool background = false;  // Work that the agent started is still running.
};

// From the evidence alone. kUnsure means that the agent is rightly stopped, or may be.
Finding Examine(const Turn& turn);

// What a hosted judge is shown: the request, the final message and the latest calls. `mask` sees
// each text before it is shortened.
JsonObject StateFor(const Turn& turn, const std::function<std::string(std::string_view)>& mask);

// What to tell the agent about an unfinished turn.
std::string NudgeFor(const Turn& turn, const Finding& finding);

}  // namespace discern::done
