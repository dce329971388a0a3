#include "engine/lab/keys.h"

#include "base/hash.h"
#include "base/strings.h"
#include "net/api_key.h"

namespace discern::engine::lab {
namespace {

Path KeyFile(const Call& call, std::string_view service, std::string_view provider) {
  const JsonObject& section = call.config().Section(service);
  const std::string_view endpoint =
      GetString(section, "provider") == provider ? GetString(section, "endpoint").value_or("") : "";
  const std::string suffix = endpoint.empty() ? "" : "-" + ToHex(Sha256(endpoint)).substr(0, 16);
  return StateFolder() / "keys" / fmt::format("{}-{}{}.key", service, provider, suffix);
}

}  // namespace

Status SaveKey(const Call& call, std::string_view service, std::string_view provider,
               std::string_view key) {
  const Path file = KeyFile(call, service, provider);
  if (Trim(key).empty()) {
    std::error_code error;
    std::filesystem::remove(file, error);
    if (error) return Fail(ErrorCode::kIo, "cannot delete {}: {}", file.native(), error.message());
    return {};
  }
  DISCERN_TRY(net::FindApiKey({.setting = std::string(service), .api_key = std::string(key)}));
  return ReplaceFile(file, fmt::format("{}\n", Trim(key)));
}

bool HasSavedKey(const Call& call, std::string_view service, std::string_view provider) {
  std::error_code ignored;
  return std::filesystem::exists(KeyFile(call, service, provider), ignored);
}

void UseSavedKeys(const Call& call, JsonObject& settings) {
  for (const char* service : {"search", "judge"}) {
    JsonObject section = GetObject(settings, service);
    const JsonObject& configured = call.config().Section(service);
    const std::string provider(
        GetString(section, "provider").value_or(GetString(configured, "provider").value_or("")));
    if (!HasSavedKey(call, service, provider)) continue;
    section["keyFile"] = KeyFile(call, service, provider).native();
    // A configured key would take precedence over the file.
    if (configured.contains("apiKey")) section["apiKey"] = "";
    settings[service] = std::move(section);
  }
}

}  // namespace discern::engine::lab
