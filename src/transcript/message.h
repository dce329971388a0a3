#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/result.h"

// A conversation as any host can describe it.
namespace discern::transcript {

// Starts what discern itself tells an agent, which hosts record as a message of the user's.
inline constexpr std::string_view kNudgeMark = "[discern done-check]";

enum class Role : std::uint8_t {
  kUser,
  kAssistant,
  kTool,    // A call together with its result.
  kNotice,  // Put there by the host or a plugin.
};

enum class ToolKind : std::uint8_t { kOther, kCommand, kRead, kSearch, kEdit, kPlan, kSkill };

// Points into the JSON that it was read from.
struct Message {
  Role role = Role::kUser;
  std::string_view id;
  std::string_view text;
  std::string_view tool;
  ToolKind kind = ToolKind::kOther;
  const Json* input = nullptr;
  std::optional<int64_t> exit;
  bool error = false;        // The tool or the provider failed.
  bool interrupted = false;  // The user stopped it.
  bool unpaired = false;     // A call without a result, or a result without a call.

  [[nodiscard]] bool Failed() const { return error || exit.value_or(0) != 0; }
  // The input if it is a text, else the first of these members that it has.
  [[nodiscard]] std::string_view Argument(std::initializer_list<std::string_view> keys) const;
  // The file that a read or an edit names.
  [[nodiscard]] std::string_view File() const;
  [[nodiscard]] std::string Command() const;
  // Every value in the input, a line each.
  [[nodiscard]] std::string InputText() const;
};

using Messages = std::span<const Message>;

// An error names the message at fault.
Result<std::vector<Message>> ReadMessages(const JsonArray& messages);

// The index of the user's latest message, or 0.
size_t TurnStart(Messages messages);

// At most about `bytes` of a text: its start and its end.
std::string BothEnds(std::string_view text, size_t bytes);

}  // namespace discern::transcript
