#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"

namespace discern::hooks {

enum class Host : uint8_t { kClaudeCode, kCodex };

std::optional<Host> HostNamed(std::string_view name);

enum class Moment : uint8_t {
  kPrompt,
  kBeforeTool,
  kPermission,  // the host is about to ask the user
  kAfterTool,
  kAfterFailedTool,  // Claude Code alone, where such a result cannot be replaced
  kStop,
  kOther,
};

// What a host writes to a hook's standard input.
struct Event {
  // Fails unless `text` is an object that names its event.
  static Result<Event> Parse(Host host, std::string_view text);

  // Fails if a member that this kind of event must have is missing or of the wrong type.
  [[nodiscard]] Status Check() const;

  // Empty when absent.
  [[nodiscard]] std::string_view Text(std::string_view key) const {
    return GetString(fields, key).value_or("");
  }
  [[nodiscard]] std::string_view name() const { return Text("hook_event_name"); }
  [[nodiscard]] std::string_view tool() const { return Text("tool_name"); }
  [[nodiscard]] const JsonObject& input() const { return GetObject(fields, "tool_input"); }
  [[nodiscard]] bool IsFromSubagent() const { return !Text("agent_id").empty(); }
  // `tool`, `input` and `cwd`, as the engine's operations take them.
  [[nodiscard]] JsonObject ToolRequest() const;

  Host host = Host::kClaudeCode;
  Moment moment = Moment::kOther;
  JsonObject fields;
};

}  // namespace discern::hooks
