#pragma once

#include <string_view>

#include "engine/call.h"

// The engine's agent tools, in the names and shapes of MCP.
namespace discern::mcp {

// Those that can work in the call's project, in a stable order.
JsonArray ListTools(engine::Call& call);

bool IsTool(std::string_view name);

// A tool's failure is a result too, so that the model reads it.
JsonObject CallTool(engine::Call& call, std::string_view name, const JsonObject& arguments);

}  // namespace discern::mcp
