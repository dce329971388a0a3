#include "engine/services/search.h"

#include "base/strings.h"
#include "engine/operation.h"
#include "engine/services/secrets.h"
#include "net/url.h"
#include "search/folder.h"
#include "search/langsearch.h"

namespace discern::engine {
namespace {

struct Configured {
  std::unique_ptr<search::Provider> provider;
  std::string key_source;
};

Result<Configured> ConfigureLangSearch(Call& call, const JsonObject& settings) {
  const std::string endpoint(GetString(settings, "endpoint").value_or(search::kLangSearchEndpoint));
  const auto url = net::ParseUrl(endpoint);
  if (!url || (url->scheme != "https" && !url->IsLoopback())) {
    return Fail(ErrorCode::kInvalid,
                "search.endpoint must be a full https URL, or http on loopback");
  }
  net::KeySources sources{.setting = "search",
                          .api_key = std::string(GetString(settings, "apiKey").value_or("")),
                          .key_file = std::string(GetString(settings, "keyFile").value_or(""))};
  if (url->Origin() == net::ParseUrl(search::kLangSearchEndpoint)->Origin()) {
    sources.variables = {"LANGSEARCH_API_KEY"};
    sources.default_key_file = "~/.config/opencode/langsearch.key";
  }
  DISCERN_ASSIGN(const auto key, net::FindApiKey(sources));
  if (!key) {
    return Fail(ErrorCode::kDenied, "LangSearch needs a key: {}; or search a folder, with --in DIR",
                net::HowToSetKey(sources));
  }
  DISCERN_ASSIGN(auto scrubber, ScrubberOf(call));
  return Configured{search::MakeLangSearch(endpoint, *key, std::move(scrubber)), key->source};
}

Result<Configured> Configure(Call& call) {
  const JsonObject& settings = call.config().Section("search");
  if (GetString(settings, "provider") == "langsearch") return ConfigureLangSearch(call, settings);
  const Path folder = call.project->root / ExpandHome(*GetString(settings, "folder"));
  return Configured{
      search::MakeFolderProvider(folder.lexically_normal(), CacheFolder() / "indexes")};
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
  DISCERN_ASSIGN(const search::Request asked, RequestFor(set.query, settings, request));
  DISCERN_ASSIGN(const Configured configured, Configure(call));
  const Deadline deadline = call.deadline.Within(Milliseconds(*GetInteger(settings, "timeoutMs")));
  DISCERN_ASSIGN(auto documents, configured.provider->Search(asked, deadline));

  const std::string_view name = configured.provider->Name();
  stage->note = fmt::format("{} returned {}, freshness {}", name,
                            Plural(documents.size(), "result"), asked.freshness.filter);
  stage->details = {{"provider", name}, {"freshness", asked.freshness.filter}};
  if (!asked.freshness.note.empty()) set.notes.push_back(asked.freshness.note);
  set.Add(std::move(documents));
  return {};
}

Result<JsonObject> DescribeSearch(Call& call) {
  const JsonObject& settings = call.config().Section("search");
  const auto configured = Configure(call);
  JsonObject described{{"provider", settings.at("provider")},
                       {"ready", configured.has_value()},
                       {"setDefault", settings.at("setDefault")}};
  if (!configured) {
    described["problem"] = configured.error().message;
  } else if (!configured->key_source.empty()) {
    described["keySource"] = configured->key_source;
  }
  return described;
}

}  // namespace discern::engine
