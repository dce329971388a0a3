#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "hooks/event.h"

namespace discern::hooks {

enum class Ruling : uint8_t {
  kNone,  // the host goes by its own rules
  kAllow,
  kAsk,   // only Claude Code can be made to
  kDeny,  // at a stop: the agent must go on
};

// What discern wants done about an event, in no host's words.
struct Outcome {
  Ruling ruling = Ruling::kNone;
  std::string reason;
  std::optional<Json> replacement;  // of the tool's input before it runs, of its result after
  std::string for_model;
  std::string for_user;
};

// Adds `line` to `text`, unless it is empty.
void AddLine(std::string& text, std::string_view line);

// What to do when the event could not be handled: nothing goes on unvetted or unmasked.
Outcome Failed(const Event& event, const Error& error);

// The host's own shape of the outcome. Empty for no opinion.
JsonObject Render(const Event& event, const Outcome& outcome);

}  // namespace discern::hooks
