#include "mcp/protocol.h"

#include <algorithm>
#include <array>

#include "base/version.h"

namespace discern::mcp {
namespace {

constexpr std::string_view kModernVersion = "2026-07-28";
constexpr auto kLegacyVersions =
    std::to_array<std::string_view>({"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"});

constexpr std::string_view kVersionKey = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";

// A tool starts to work when its key file or model appears.
constexpr int kListLifetimeMs = 60'000;

constexpr std::string_view kInstructions =
    "Prefer these tools for reading the web: they give the passages that answer, verbatim and "
    "screened for prompt injection. […] marks a cut, which recall brings back.";

JsonObject ServerInfo() { return {{"name", "discern"}, {"version", Version()}}; }

JsonObject Introduction() {
  return {{"capabilities", JsonObject{{"tools", JsonObject()}}}, {"instructions", kInstructions}};
}

}  // namespace

Answer<Era> EraOf(const JsonObject& params, bool initialized) {
  const JsonObject& meta = GetObject(params, "_meta");
  const auto version = GetString(meta, kVersionKey);
  if (!version && initialized) return Era::kLegacy;
  if (!version) {
    return Refuse(kInvalidParams,
                  fmt::format("send `initialize` first, or give `_meta[\"{}\"]`", kVersionKey));
  }
  if (*version != kModernVersion) {
    return std::unexpected(ProtocolError{
        kUnsupportedVersion,
        "unsupported protocol version; earlier ones open with `initialize`",
        {{"supported", JsonArray(1, Json(kModernVersion))}, {"requested", *version}}});
  }
  const Json* capabilities = meta.if_contains(kCapabilitiesKey);
  if (capabilities == nullptr || !capabilities->is_object()) {
    return Refuse(kInvalidParams, fmt::format("`_meta[\"{}\"]` is required", kCapabilitiesKey));
  }
  return Era::kModern;
}

Answer<JsonObject> Initialize(const JsonObject& params) {
  const auto wanted = GetString(params, "protocolVersion");
  if (!wanted) return Refuse(kInvalidParams, "`protocolVersion` is required");
  const bool supported = std::ranges::find(kLegacyVersions, *wanted) != kLegacyVersions.end();
  JsonObject result = Introduction();
  result["protocolVersion"] = supported ? *wanted : kLegacyVersions.back();
  result["serverInfo"] = ServerInfo();
  return result;
}

JsonObject Discover() {
  JsonObject result = Introduction();
  result["supportedVersions"] = JsonArray(1, Json(kModernVersion));
  return Cacheable(std::move(result), Era::kModern);
}

bool HasBatches(std::string_view version) { return version == "2025-03-26"; }

JsonObject Complete(JsonObject result, Era era) {
  if (era == Era::kModern) {
    result["resultType"] = "complete";
    result["_meta"] = JsonObject{{"io.modelcontextprotocol/serverInfo", ServerInfo()}};
  }
  return result;
}

JsonObject Cacheable(JsonObject result, Era era) {
  if (era == Era::kModern) {
    result["ttlMs"] = kListLifetimeMs;
    result["cacheScope"] = "private";
  }
  return Complete(std::move(result), era);
}

JsonObject Response(const Json& id, Answer<JsonObject> answer) {
  JsonObject response{{"jsonrpc", "2.0"}, {"id", id}};
  if (answer) {
    response["result"] = *std::move(answer);
    return response;
  }
  JsonObject error{{"code", answer.error().code}, {"message", answer.error().message}};
  if (!answer.error().data.empty()) error["data"] = answer.error().data;
  response["error"] = std::move(error);
  return response;
}

}  // namespace discern::mcp
