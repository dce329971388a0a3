#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "shell/effects.h"

namespace discern::approve {

// Something that an agent wants to do.
struct Request {
  // "shell", "read", "grep", "glob", "list", "edit", "webfetch" and so on, or a tool's name.
  std::string action = "shell";
  std::vector<std::string> resources;  // The command, or the paths or URLs.
  JsonObject input;                    // The tool's arguments.
  std::string task;
  bool from_subagent = false;
  shell::Surroundings surroundings;
};

// One name for the actions that hosts call differently: "bash" is "shell", "write" is "edit".
[[nodiscard]] std::string CommonAction(std::string_view action);

// Actions that hosts run without asking, and that have no effect on files.
[[nodiscard]] bool IsHarmlessAction(std::string_view action);

// Prompts that a host raises of its own accord, which are no tool's.
[[nodiscard]] bool IsHostsQuestion(std::string_view action);

[[nodiscard]] shell::Analysis Examine(const Request& request);

}  // namespace discern::approve
