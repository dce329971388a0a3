#include "judge/deployment.h"

#include <algorithm>
#include <array>

#include "base/cut.h"
#include "base/files.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "net/url.h"

namespace discern::judge {
namespace {

constexpr double kJevDollarsPerMillionTokens = 0.042;
constexpr int64_t kDefaultTimeoutMs = 8000;
// Under Jev's 64k, since tokens are only estimated.
constexpr RequestLimits kJevLimits{.questions = 512, .tokens = 56'000};
// What Ollama takes: 64 questions in 64 KiB.
constexpr RequestLimits kPortableLimits{.questions = 64, .tokens = 17'000};

struct Preset {
  std::string_view provider;
  std::string_view endpoint;
  std::string_view models;  // the first is the default
  std::string_view key_variables;
  std::string_view key_file;
};

constexpr std::array<Preset, 4> kPresets = {{
    {"typesafe", "https://api.typesafe.ai/v1/systemone",
     "jev-latest jev-preview jev-1.14.0 jev-1.13.0", "TYPESAFE_API_KEY TYPESAFE_AI_API_KEY",
     "~/.config/opencode/typesafe.key"},
    {"zen", "https://opencode.ai/zen/v1/systemone", "jev-1.13", "JEV_API_KEY OPENCODE_API_KEY"},
    {"openrouter", "https://openrouter.ai/api/v1/systemone",
     "~typesafe/jev-latest typesafe/jev-1.13", "OPENROUTER_API_KEY"},
    {"vercel", "https://ai-gateway.vercel.sh/typesafe/v1/systemone", "typesafe-ai/jev",
     "AI_GATEWAY_API_KEY"},
}};

struct Endpoint {
  std::string text;
  std::string source;  // the setting or variable
  bool from_environment = false;
};

std::vector<std::string> Words(std::string_view text) {
  const auto words = Split(text, ' ');
  return {words.begin(), words.end()};
}

Endpoint FindEndpoint(const JsonObject& settings, const Preset* preset) {
  const std::string_view configured = Trim(GetString(settings, "endpoint").value_or(""));
  if (!configured.empty()) return {std::string(configured), "judge.endpoint"};
  if (const auto url = Env("JEV_ENDPOINT")) return {*url, "JEV_ENDPOINT", true};
  if (preset == nullptr || preset->provider == "typesafe") {
    for (const auto& [variable, route] : {std::pair("TYPESAFE_BASE_URL", "/v1/systemone"),
                                          std::pair("TYPESAFE_AI_BASE_URL", "/systemone")}) {
      if (const auto base = Env(variable))
        return {std::string(WithoutFinalSlashes(*base)) + route, variable, true};
    }
  }
  return {std::string(preset != nullptr ? preset->endpoint : ""), "judge.endpoint"};
}

Result<net::Url> ParseEndpoint(const Endpoint& endpoint) {
  if (endpoint.text.empty()) {
    return Fail(ErrorCode::kInvalid,
                "judge.provider \"custom\" needs judge.endpoint, such as "
                "http://localhost:11434/v1/systemone");
  }
  auto url = net::ParseUrl(endpoint.text);
  if (!url) return Fail(ErrorCode::kInvalid, "{} is not an http or https URL", endpoint.source);
  if (url->scheme != "https" && !url->IsLoopback()) {
    return Fail(ErrorCode::kInvalid, "{} must use https unless it is on this machine",
                endpoint.source);
  }
  if (!url->user_info.empty()) {
    return Fail(ErrorCode::kInvalid, "{} holds a password; give the key as judge.apiKey",
                endpoint.source);
  }
  // Clients differ in whether they want a root, a base ending in /v1 or the whole URL.
  const std::string path(WithoutFinalSlashes(url->path));
  if (!url->query.empty() || !(path.empty() || path.ends_with("/v1"))) return url;
  return net::ParseUrl(url->Origin() + (path.empty() ? "/v1" : path) + "/systemone");
}

const Preset* IssuerOf(const net::Url& url) {
  const auto* found = std::ranges::find_if(kPresets, [&](const Preset& preset) {
    return preset.endpoint.starts_with(url.Origin() + "/");
  });
  return found == kPresets.end() ? nullptr : found;
}

net::KeySources KeySourcesFor(const JsonObject& settings, const net::Url& url) {
  net::KeySources sources{.setting = "judge",
                          .api_key = std::string(GetString(settings, "apiKey").value_or("")),
                          .key_file = std::string(GetString(settings, "keyFile").value_or(""))};
  if (const Preset* issuer = IssuerOf(url)) {
    const bool is_go = issuer->provider == "zen" && url.path.starts_with("/zen/go/");
    sources.variables = Words(is_go ? "OPENCODE_GO_API_KEY" : issuer->key_variables);
    sources.default_key_file = issuer->key_file;
  }
  return sources;
}

}  // namespace

Result<std::optional<Deployment>> ResolveDeployment(const JsonObject& settings) {
  Deployment deployment{
      .provider = std::string(GetString(settings, "provider").value_or("local")),
      .model = std::string(Trim(GetString(settings, "model").value_or(""))),
      .limits = kJevLimits,
      .timeout = Milliseconds(GetInteger(settings, "timeoutMs").value_or(kDefaultTimeoutMs))};
  if (deployment.provider == "local") return std::nullopt;
  if (deployment.model.empty()) deployment.model = Env("JEV_MODEL").value_or("");
  if (deployment.provider == "opencode") return deployment;

  const auto* preset = std::ranges::find(kPresets, deployment.provider, &Preset::provider);
  if (preset == kPresets.end()) preset = nullptr;
  if (preset == nullptr && deployment.provider != "custom") {
    return Fail(ErrorCode::kInvalid, "judge.provider \"{}\" is unknown",
                OneLine(deployment.provider, 40));
  }
  const Endpoint endpoint = FindEndpoint(settings, preset);
  DISCERN_ASSIGN(const net::Url url, ParseEndpoint(endpoint));
  const Preset* issuer = IssuerOf(url);
  const net::KeySources sources = KeySourcesFor(settings, url);
  const bool key_is_configured = !sources.api_key.empty() || !sources.key_file.empty();
  if (key_is_configured && endpoint.from_environment && (preset == nullptr || issuer != preset)) {
    return Fail(ErrorCode::kInvalid,
                "the configured judge key is not sent to {} ({}); set judge.endpoint beside the "
                "key, or unset that variable",
                endpoint.source, url.Origin());
  }
  DISCERN_ASSIGN(deployment.key, net::FindApiKey(sources));
  deployment.how_to_set_key = net::HowToSetKey(sources);
  deployment.endpoint = url.text;
  deployment.is_preset = issuer != nullptr;

  if (preset == nullptr) preset = issuer;
  if (preset == nullptr) {
    deployment.limits = kPortableLimits;
  } else {
    deployment.known_models = Words(preset->models);
    deployment.dollars_per_million_tokens = kJevDollarsPerMillionTokens;
  }
  if (deployment.model.empty() && deployment.provider == "typesafe") {
    deployment.model = Env("TYPESAFE_DEFAULT_MODEL").value_or("");
  }
  if (deployment.model.empty()) {
    deployment.model = preset != nullptr ? deployment.known_models.front() : "jev-latest";
  }
  return deployment;
}

}  // namespace discern::judge
