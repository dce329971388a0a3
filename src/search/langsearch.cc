#include "search/langsearch.h"

#include <algorithm>

#include "base/json.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "net/http.h"

namespace discern::search {
namespace {

// "docs.example.com" for "https://Docs.example.com/" or "*.docs.example.com".
JsonArray BareDomains(const std::vector<std::string>& domains) {
  JsonArray bare;
  for (const std::string& domain : domains) {
    std::string_view name = Trim(domain);
    if (const size_t scheme = name.find("://"); scheme != std::string_view::npos)
      name.remove_prefix(scheme + 3);
    if (name.starts_with("*.")) name.remove_prefix(2);
    if (!name.empty()) bare.emplace_back(ToLower(name.substr(0, name.find('/'))));
  }
  return bare;
}

JsonObject BodyOf(const Request& request) {
  JsonObject body{
      {"query", request.query}, {"count", request.count}, {"freshness", request.freshness.filter}};
  if (!request.include_domains.empty())
    body["includeDomains"] = BareDomains(request.include_domains);
  if (!request.exclude_domains.empty())
    body["excludeDomains"] = BareDomains(request.exclude_domains);
  if (request.text_limit) {
    body["contents"] = JsonObject{{"text", JsonObject{{"max_characters", *request.text_limit}}}};
  }
  return body;
}

std::string_view FirstText(const JsonObject& object, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const auto text = GetString(object, key); text && !Trim(*text).empty()) return *text;
  }
  return {};
}

// An error may arrive inside HTTP 200, with its status as a string or a number.
int64_t StatusOf(const net::Response& response, const JsonObject& reply) {
  if (!response.ok()) return response.status;
  if (const auto code = GetString(reply, "code")) return std::atoi(std::string(*code).c_str());
  return GetInteger(reply, "code").value_or(response.status);
}

class LangSearch : public Provider {
 public:
  LangSearch(std::string endpoint, net::ApiKey key, secrets::Scrubber scrubber)
      : endpoint_(std::move(endpoint)), key_(std::move(key)), scrubber_(std::move(scrubber)) {}

  [[nodiscard]] std::string_view Name() const override { return "langsearch"; }

  Result<std::vector<Document>> Search(const Request& request, const Deadline& deadline) override {
    DISCERN_ASSIGN(const JsonObject reply, Post(BodyOf(request), deadline));
    const Json* pages = GetObject(GetObject(reply, "data"), "webPages").if_contains("value");
    if (pages == nullptr || !pages->is_array()) {
      return Fail(ErrorCode::kUnavailable,
                  "LangSearch's reply has no list of results; check search.endpoint, or try again");
    }
    std::vector<Document> documents;
    for (const Json& entry : pages->get_array()) {
      const JsonObject* page = entry.if_object();
      if (page == nullptr || FirstText(*page, {"url"}).empty()) continue;
      if (documents.size() == request.count) break;
      const std::string_view text = FirstText(*page, {"text", "snippet", "summary"});
      documents.push_back({std::string(FirstText(*page, {"url"})),
                           std::string(FirstText(*page, {"name", "url"})), std::string(text),
                           ParseDay(FirstText(*page, {"datePublished"}))});
      if (request.text_limit && CountCodePoints(text) > *request.text_limit) {
        documents.back().text = std::string(FirstCodePoints(text, *request.text_limit)) + " […]";
      }
    }
    return documents;
  }

 private:
  Result<JsonObject> Post(const JsonObject& body, const Deadline& deadline) const {
    const net::Request request{.method = net::Method::kPost,
                               .url = endpoint_,
                               .headers = {{"Authorization", "Bearer " + key_.value}},
                               .body = scrubber_.ScrubJson(body)};
    for (bool retried = false;; retried = true) {
      const auto response = net::Send(request, deadline);
      if (!response) {
        const bool slow = response.error().code == ErrorCode::kTimeout;
        return Fail(response.error().code, "LangSearch: {}{}", response.error().message,
                    slow ? "; try again, or raise search.timeoutMs" : "");
      }
      JsonObject reply = ParseJsonObject(response->body).value_or(JsonObject());
      const int64_t status = StatusOf(*response, reply);
      if (status == 200) return reply;

      // A 429 that names a short wait is a burst; without one it may be the day's allowance.
      constexpr Milliseconds kLongestWait(2000);
      const auto wait = status >= 500
                            ? std::optional(response->RetryAfter().value_or(Milliseconds(250)))
                            : response->RetryAfter();
      const bool passing = (status >= 500 || status == 429) && wait && *wait <= kLongestWait;
      if (retried || !passing || !deadline.Sleep(*wait)) return Refusal(status, reply);
    }
  }

  [[nodiscard]] std::unexpected<Error> Refusal(int64_t status, const JsonObject& reply) const {
    const std::string message =
        ReplaceAll(FirstText(reply, {"message", "msg"}), key_.value, "[key]");
    const std::string cause = fmt::format("{}{}{}", status, message.empty() ? "" : ": ",
                                          OneLine(scrubber_.Scrub(message).view(), 160));
    if (status == 401 || status == 403) {
      return Fail(
          ErrorCode::kDenied,
          "LangSearch refused the key from {} ({}); get one at https://langsearch.com/dashboard",
          key_.source, cause);
    }
    if (status == 429 || status == 402) {
      return Fail(ErrorCode::kQuota,
                  "LangSearch's rate limit or daily allowance is used up ({}); wait, at most until "
                  "00:00 UTC",
                  cause);
    }
    if (status == 400) {
      return Fail(ErrorCode::kInvalid,
                  "LangSearch rejected the request ({}); check the query and the search settings",
                  cause);
    }
    return Fail(ErrorCode::kUnavailable, "LangSearch failed ({}); try again later", cause);
  }

  std::string endpoint_;
  net::ApiKey key_;
  secrets::Scrubber scrubber_;
};

}  // namespace

std::unique_ptr<Provider> MakeLangSearch(std::string endpoint, net::ApiKey key,
                                         secrets::Scrubber scrubber) {
  return std::make_unique<LangSearch>(std::move(endpoint), std::move(key), std::move(scrubber));
}

}  // namespace discern::search
