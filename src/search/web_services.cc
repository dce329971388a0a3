#include <algorithm>
#include <array>

#include "base/strings.h"
#include "base/utf8.h"
#include "search/web_service.h"

namespace discern::search {
namespace {

using Key = std::optional<net::ApiKey>;
using Documents = std::optional<std::vector<Document>>;
using Keys = std::initializer_list<std::string_view>;

// `text_keys` are alternatives; the lists under `extra_key` add to the text.
Documents ReadList(const JsonObject& holder, std::string_view list_key, std::string_view title_key,
                   Keys text_keys, std::string_view date_key, std::string_view extra_key = {}) {
  const Json* list = holder.if_contains(list_key);
  if (list == nullptr || !list->is_array()) return std::nullopt;
  std::vector<Document> documents;
  for (const Json& entry : list->get_array()) {
    const JsonObject* page = entry.if_object();
    if (page == nullptr) continue;
    std::vector<std::string> texts = GetStrings(*page, extra_key);
    if (const auto text = FirstText(*page, text_keys); !text.empty())
      texts.emplace(texts.begin(), text);
    documents.push_back({std::string(FirstText(*page, {"url"})),
                         std::string(FirstText(*page, {title_key})), Join(texts, "\n\n"),
                         ParseDay(FirstText(*page, {date_key}))});
  }
  return documents;
}

void AddDomains(JsonObject& fields, const Request& request, std::string_view include_key,
                std::string_view exclude_key) {
  if (!request.include_domains.empty()) fields[include_key] = ToJsonArray(request.include_domains);
  if (!request.exclude_domains.empty()) fields[exclude_key] = ToJsonArray(request.exclude_domains);
}

// For services with no field for domains.
std::string SiteOperators(const Request& request) {
  std::string operators;
  for (const std::string& domain : request.include_domains) {
    operators += fmt::format(" {}site:{}", operators.empty() ? "" : "OR ", domain);
  }
  for (const std::string& domain : request.exclude_domains) operators += " -site:" + domain;
  return operators;
}

// "day", "week", "month" or "year"; empty for dates or no limit.
std::string PeriodOf(const Freshness& freshness) {
  return freshness.filter.starts_with("one") ? ToLower(freshness.filter.substr(3)) : "";
}

bool HasDates(const Freshness& freshness) { return freshness.last != Day::max(); }

std::vector<net::Header> Bearer(const Key& key) {
  if (!key) return {};
  return {{"Authorization", "Bearer " + key->value}};
}

JsonObject AskLangSearch(const Request& request) {
  JsonObject body{
      {"query", request.query}, {"count", request.count}, {"freshness", request.freshness.filter}};
  AddDomains(body, request, "includeDomains", "excludeDomains");
  if (request.text_limit) {
    body["contents"] = JsonObject{{"text", JsonObject{{"max_characters", *request.text_limit}}}};
  }
  return body;
}

Documents ReadLangSearch(const JsonObject& reply) {
  return ReadList(GetObject(GetObject(reply, "data"), "webPages"), "value", "name",
                  {"text", "snippet", "summary"}, "datePublished");
}

JsonObject AskSearxng(const Request& request) {
  JsonObject parameters{{"q", request.query + SiteOperators(request)}, {"format", "json"}};
  if (const auto period = PeriodOf(request.freshness); !period.empty())
    parameters["time_range"] = period;
  return parameters;
}

Documents ReadSearxng(const JsonObject& reply) {
  const bool outage =
      GetArray(reply, "results").empty() && !GetArray(reply, "unresponsive_engines").empty();
  return outage ? std::nullopt : ReadList(reply, "results", "title", {"content"}, "publishedDate");
}

JsonObject AskBrave(const Request& request) {
  constexpr size_t kMostCharacters = 400;
  constexpr size_t kMostWords = 50;
  constexpr size_t kMostResults = 20;
  const std::string whole = OneLine(request.query, kMostCharacters) + SiteOperators(request);
  std::string query;
  size_t count = 0;
  for (const std::string_view word : Split(whole, ' ')) {
    if (++count > kMostWords || CountCodePoints(query) + CountCodePoints(word) > kMostCharacters)
      break;
    query.append(word) += ' ';
  }
  if (query.empty()) query = FirstCodePoints(whole, kMostCharacters);
  JsonObject parameters{{"q", Trim(query)},
                        {"count", std::min(request.count, kMostResults)},
                        {"extra_snippets", true},
                        {"text_decorations", false}};
  const Freshness& freshness = request.freshness;
  if (HasDates(freshness)) {
    parameters["freshness"] = FormatDay(freshness.first) + "to" + FormatDay(freshness.last);
  } else if (const auto period = PeriodOf(freshness); !period.empty()) {
    parameters["freshness"] = "p" + period.substr(0, 1);
  }
  return parameters;
}

Documents ReadBrave(const JsonObject& reply) {
  // With no results, `web` is left out.
  if (GetString(reply, "type") == "search" && !reply.contains("web"))
    return std::vector<Document>();
  return ReadList(GetObject(reply, "web"), "results", "title", {"description"}, "page_age",
                  "extra_snippets");
}

JsonObject AskTavily(const Request& request) {
  constexpr size_t kMostResults = 20;
  JsonObject body{{"query", request.query}, {"max_results", std::min(request.count, kMostResults)}};
  if (request.text_limit) body["include_raw_content"] = "markdown";
  AddDomains(body, request, "include_domains", "exclude_domains");
  if (HasDates(request.freshness)) {
    body["start_date"] = FormatDay(request.freshness.first);
    body["end_date"] = FormatDay(request.freshness.last);
  } else if (const auto period = PeriodOf(request.freshness); !period.empty()) {
    body["time_range"] = period;
  }
  return body;
}

Documents ReadTavily(const JsonObject& reply) {
  // `content` is Tavily's own choice of passages, which may lie past the part of the page we keep.
  Documents documents = ReadList(reply, "results", "title", {"content"}, "published_date");
  const Documents pages = ReadList(reply, "results", "title", {"raw_content"}, "published_date");
  for (size_t i = 0; documents && i < documents->size(); ++i) {
    std::string& text = (*documents)[i].text;
    const std::string& page = (*pages)[i].text;
    if (!page.empty()) text += (text.empty() ? "" : "\n[…]\n") + page;
  }
  return documents;
}

JsonObject AskExa(const Request& request) {
  JsonObject body{{"query", request.query}, {"numResults", request.count}, {"type", "auto"}};
  body["contents"] = request.text_limit
                         ? JsonObject{{"text", JsonObject{{"maxCharacters", *request.text_limit}}}}
                         : JsonObject{{"highlights", true}};
  AddDomains(body, request, "includeDomains", "excludeDomains");
  const Freshness& freshness = request.freshness;
  if (freshness.first != Day::min())
    body["startPublishedDate"] = FormatDay(freshness.first) + "T00:00:00.000Z";
  if (HasDates(freshness)) body["endPublishedDate"] = FormatDay(freshness.last) + "T23:59:59.999Z";
  return body;
}

Documents ReadExa(const JsonObject& reply) {
  return ReadList(reply, "results", "title", {"text"}, "publishedDate", "highlights");
}

constexpr std::array<WebService, 5> kServices = {{
    {.id = "langsearch",
     .name = "LangSearch",
     .endpoint = "https://api.langsearch.com/v1/web-search",
     .key_variable = "LANGSEARCH_API_KEY",
     .key_file = "~/.config/opencode/langsearch.key",
     .when_refused = "get one at https://langsearch.com/dashboard",
     .ask = AskLangSearch,
     .authorize = Bearer,
     .read = ReadLangSearch},
    {.id = "searxng",
     .name = "SearXNG",
     .needs_key = false,
     .when_refused = "add `json` to search.formats in the instance's settings.yml",
     .lacks_domains = true,
     .lacks_dates = true,
     .method = net::Method::kGet,
     .ask = AskSearxng,
     .authorize = Bearer,
     .read = ReadSearxng},
    {.id = "brave",
     .name = "Brave",
     .endpoint = "https://api.search.brave.com/res/v1/web/search",
     .key_variable = "BRAVE_API_KEY",
     .when_refused = "check the key and its plan",
     .lacks_domains = true,
     .method = net::Method::kGet,
     .ask = AskBrave,
     .authorize = [](const Key& key) -> std::vector<net::Header> {
       return {{"X-Subscription-Token", key->value}};
     },
     .read = ReadBrave},
    {.id = "tavily",
     .name = "Tavily",
     .endpoint = "https://api.tavily.com/search",
     .key_variable = "TAVILY_API_KEY",
     .needs_key = false,
     .when_refused = "set a valid TAVILY_API_KEY",
     .ask = AskTavily,
     .authorize = [](const Key& key) -> std::vector<net::Header> {
       return key ? Bearer(key) : std::vector<net::Header>{{"X-Tavily-Access-Mode", "keyless"}};
     },
     .read = ReadTavily},
    {.id = "exa",
     .name = "Exa",
     .endpoint = "https://api.exa.ai/search",
     .key_variable = "EXA_API_KEY",
     .when_refused = "check the key",
     .ask = AskExa,
     .authorize = [](const Key& key) -> std::vector<net::Header> {
       return {{"x-api-key", key->value}};
     },
     .read = ReadExa},
}};

}  // namespace

std::span<const WebService> WebServices() { return kServices; }

}  // namespace discern::search
