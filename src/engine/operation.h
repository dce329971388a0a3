#pragma once

#include <string_view>

#include "base/json.h"
#include "base/registry.h"
#include "engine/call.h"

namespace discern::engine {

// The largest request that any interface reads.
inline constexpr size_t kMaxRequestBytes = 64 * kMiB;

// An entry of the one table from which every interface is derived. Each is a
// `const Registered<Operation>` in operations/.
struct Operation {
  std::string_view name;
  std::string_view description;
  std::string_view schema;  // of the request, as base/json_schema.h understands it
  unsigned offered = kEveryInterface;
  // Gets only requests that fit the schema, from any thread.
  Result<JsonObject> (*handler)(Call& call, const JsonObject& request) = nullptr;
};

// Fails with kNotFound unless `via` offers the operation.
Result<const Operation*> FindOperation(std::string_view name, Interface via);
const JsonObject& SchemaOf(const Operation& operation);

// Checks the request and runs the operation. Never throws.
Result<JsonObject> Invoke(Call& call, std::string_view name, const JsonObject& request);

// {"error": {"code", "message"}}
JsonObject ErrorReply(const Error& error);

// A member of the reply to `status`. Describing must be quick, and use no network.
struct StatusSection {
  std::string_view name;
  Result<JsonObject> (*describe)(Call& call) = nullptr;
};

}  // namespace discern::engine
