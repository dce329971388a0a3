#include "engine/services/search.h"

#include <algorithm>

#include "base/strings.h"
#include "engine/operation.h"
#include "engine/services/secrets.h"
#include "net/url.h"
#include "search/folder.h"
#include "search/web_service.h"

namespace discern::engine {
namespace {

struct Configured {
  std::unique_ptr<search::Provider> provider;
  std::string key_source;
};

Result<Configured> ConfigureService(Call& call, const search::WebService& service,
                                    const JsonObject& entry) {
  const std::string endpoint(GetString(entry, "endpoint").value_or(service.endpoint));
  const auto url = net::ParseUrl(endpoint);
  if (!url)
    return Fail(ErrorCode::kInvalid, "{} needs search.endpoint: the full URL to search at",
                service.name);
  net::KeySources sources{.setting = "search",
                          .api_key = std::string(GetString(entry, "apiKey").value_or("")),
                          .key_file = std::string(GetString(entry, "keyFile").value_or(""))};
  if (const auto issuer = net::ParseUrl(service.endpoint);
      issuer && issuer->Origin() == url->Origin()) {
    sources.variables = {std::string(service.key_variable)};
    sources.default_key_file = service.key_file;
  }
  DISCERN_ASSIGN(const auto key, net::FindApiKey(sources));
  if (!key && service.needs_key) {
    return Fail(ErrorCode::kDenied, "{} needs a key: {}; or search a folder, with --in DIR",
                service.name, net::HowToSetKey(sources));
  }
  if (key && url->scheme != "https" && !url->IsLoopback()) {
    return Fail(ErrorCode::kInvalid,
                "search.endpoint gets a key, so it must be https, or http on loopback");
  }
  DISCERN_ASSIGN(auto scrubber, ScrubberOf(call));
  return Configured{search::MakeWebProvider(service, endpoint, key, std::move(scrubber)),
                    key ? key->source : ""};
}

Result<Configured> Configure(Call& call, const JsonObject& entry) {
  const auto services = search::WebServices();
  const auto service =
      std::ranges::find(services, *GetString(entry, "provider"), &search::WebService::id);
  if (service != services.end()) return ConfigureService(call, *service, entry);
  const Path folder =
      call.project->root / ExpandHome(*GetString(call.config().Section("search"), "folder"));
  return Configured{
      search::MakeFolderProvider(folder.lexically_normal(), CacheFolder() / "indexes")};
}

// Each provider with its own endpoint and key. Those beside `provider` belong to the first alone.
std::vector<JsonObject> ProviderEntries(const JsonObject& settings) {
  const Json& named = settings.at("provider");
  std::vector<JsonObject> entries;
  for (const Json& entry : named.is_array() ? named.get_array() : JsonArray(1, named)) {
    entries.push_back(entry.is_object() ? entry.get_object() : JsonObject{{"provider", entry}});
  }
  if (!named.is_array() || !named.get_array().front().is_object()) {
    entries.front().insert(settings.begin(), settings.end());
  }
  return entries;
}

bool IsQuotaOrOutage(ErrorCode code) {
  return code == ErrorCode::kQuota || code == ErrorCode::kUnavailable ||
         code == ErrorCode::kTimeout || code == ErrorCode::kNotFound;
}

Result<search::Request> RequestFor(const std::string& query, JsonObject settings,
                                   const JsonObject& overrides) {
  for (const std::string_view key : {"count", "freshness", "includeDomains", "excludeDomains"}) {
    const Json* value = overrides.if_contains(key);
    if (value != nullptr && !value->is_null() && *value != "") settings[key] = *value;
  }
  search::Request request{.query = query,
                          .count = static_cast<size_t>(*GetInteger(settings, "count")),
                          .include_domains = GetStrings(settings, "includeDomains"),
                          .exclude_domains = GetStrings(settings, "excludeDomains")};
  DISCERN_ASSIGN(request.freshness,
                 search::ParseFreshness(*GetString(settings, "freshness"), DayOf(NowMs())));
  if (const JsonObject& text = GetObject(settings, "text"); GetBool(text, "enabled") == true) {
    request.text_limit = GetInteger(text, "maxCharacters");
  }
  return request;
}

const Registered<StatusSection> kSection({"search", DescribeSearch});

}  // namespace

Status Search(Call& call, const JsonObject& request, pipeline::WorkingSet& set) {
  pipeline::StageRecord stage(set, "search");
  const JsonObject& settings = call.config().Section("search");
  DISCERN_ASSIGN(search::Request asked, RequestFor(set.query, settings, request));
  asked.note = [&set](std::string sentence) { set.notes.push_back(std::move(sentence)); };
  const Milliseconds timeout(*GetInteger(settings, "timeoutMs"));

  std::vector<std::string> failures;
  ErrorCode code = ErrorCode::kUnavailable;
  for (const JsonObject& entry : ProviderEntries(settings)) {
    const auto configured = Configure(call, entry);
    auto documents = configured ? configured->provider->Search(asked, call.deadline.Within(timeout))
                                : std::unexpected(configured.error());
    if (!documents) {
      code = documents.error().code;
      failures.push_back(documents.error().message);
      if (configured && !IsQuotaOrOutage(code)) break;
      continue;
    }
    const std::string_view name = configured->provider->Name();
    stage->note = fmt::format("{} returned {}, freshness {}", name,
                              Plural(documents->size(), "result"), asked.freshness.filter);
    if (!failures.empty()) stage->note += "; before it: " + Join(failures, ". ");
    stage->details = {{"provider", name}, {"freshness", asked.freshness.filter}};
    if (!asked.freshness.note.empty()) set.notes.push_back(asked.freshness.note);
    set.Add(*std::move(documents));
    return {};
  }
  return Fail(code, "{}", Join(failures, ". "));
}

Result<JsonObject> DescribeSearch(Call& call) {
  const JsonObject& settings = call.config().Section("search");
  const std::vector<JsonObject> entries = ProviderEntries(settings);
  JsonObject described{{"provider", entries.front().at("provider")},
                       {"ready", false},
                       {"setDefault", settings.at("setDefault")}};
  for (const JsonObject& entry : entries) {
    const auto configured = Configure(call, entry);
    if (!configured) {
      described.emplace("problem", configured.error().message);
      continue;
    }
    described["provider"] = entry.at("provider");
    described["ready"] = true;
    if (!configured->key_source.empty()) described["keySource"] = configured->key_source;
    break;
  }
  return described;
}

}  // namespace discern::engine
