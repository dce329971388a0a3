#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/call.h"
#include "secrets/scrubbed.h"

namespace discern::hooks {

// What one hook process leaves for later ones of the same conversation, for a month. A note has a
// kind, and a key where there can be several of that kind.
class Notes {
 public:
  explicit Notes(const engine::Call& call);

  Status Set(secrets::Literal kind, const secrets::Scrubbed& text, std::string_view key = "");
  // A store that cannot be read has no notes.
  std::optional<std::string> Get(secrets::Literal kind, std::string_view key = "");
  // Gets a note and removes it.
  std::optional<std::string> Take(secrets::Literal kind, std::string_view key);
  Result<bool> HasAny(secrets::Literal kind);
  Status Clear(secrets::Literal kind);
  // Of every conversation.
  Status ForgetOld();

 private:
  engine::Engine& engine_;
  secrets::Scrubbed conversation_;
};

inline constexpr secrets::Literal kRootNote = "root";
inline constexpr secrets::Literal kFirstPromptNote = "first prompt";
inline constexpr secrets::Literal kLastPromptNote = "last prompt";
// A masked tool input that waits for the user's yes, by the id of its call.
inline constexpr secrets::Literal kAskedNote = "asked";
// The user's leave for one refused call, by its code.
inline constexpr secrets::Literal kAllowedNote = "allowed";

}  // namespace discern::hooks
