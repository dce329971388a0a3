#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <string_view>

#include "base/json.h"

// What differs between MCP's two eras: the legacy one opens with `initialize`, and in the modern
// one each request names its version.
namespace discern::mcp {

enum class Era : uint8_t { kLegacy, kModern };

inline constexpr int kParseError = -32700;
inline constexpr int kInvalidRequest = -32600;
inline constexpr int kMethodNotFound = -32601;
inline constexpr int kInvalidParams = -32602;
inline constexpr int kBusy = -32000;
inline constexpr int kUnsupportedVersion = -32022;

struct ProtocolError {
  int code = kInvalidRequest;
  std::string message;
  JsonObject data;
};

template <typename T>
using Answer = std::expected<T, ProtocolError>;

inline std::unexpected<ProtocolError> Refuse(int code, std::string message) {
  return std::unexpected(ProtocolError{code, std::move(message)});
}

// The era of a request. `initialized` says whether the client has made the legacy handshake.
Answer<Era> EraOf(const JsonObject& params, bool initialized);

Answer<JsonObject> Initialize(const JsonObject& params);
JsonObject Discover();
bool HasBatches(std::string_view version);

// Add what the era requires of every result, and of one that a client may keep.
JsonObject Complete(JsonObject result, Era era);
JsonObject Cacheable(JsonObject result, Era era);

JsonObject Response(const Json& id, Answer<JsonObject> answer);

}  // namespace discern::mcp
