#pragma once

#include <string_view>

#include "engine/operation.h"

namespace discern::engine {

// A tool as an agent sees it, in any host. Each is a `const Registered<AgentTool>` in tools/.
// Every word of its description and schema is paid for in each model request.
struct AgentTool {
  std::string_view name;
  std::string_view description;
  std::string_view schema;
  // Replies with `text` for the model, screened, and perhaps `results` and a `trace` for the user.
  Result<JsonObject> (*run)(Call& call, const JsonObject& input) = nullptr;
  // Whether it works under the project's settings. Must be quick, and use no network.
  bool (*available)(Call& call) = [](Call&) { return true; };
};

// Checks the input, runs the tool, masks the secrets in its text and audits a failure.
Result<JsonObject> RunAgentTool(Call& call, std::string_view name, const JsonObject& input);

// Has the host apply its own permission rules, where it can be asked.
Status AskHostPermission(const Call& call, std::string_view action, std::string_view resource);

// A copy of those members of `object` that are named and not null.
JsonObject Pick(const JsonObject& object, std::initializer_list<std::string_view> keys);

}  // namespace discern::engine
