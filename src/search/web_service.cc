#include "search/web_service.h"

#include <algorithm>
#include <charconv>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::search {
namespace {

// "docs.example.com" for "https://Docs.example.com/" or "*.docs.example.com".
std::vector<std::string> BareDomains(const std::vector<std::string>& domains) {
  std::vector<std::string> bare;
  for (const std::string& domain : domains) {
    std::string_view name = Trim(domain);
    if (name.contains("://")) name.remove_prefix(name.find("://") + 3);
    if (name.starts_with("*.")) name.remove_prefix(2);
    if (name.empty()) continue;
    const auto url = net::ParseUrl(fmt::format("https://{}", name));
    bare.push_back(url ? url->host : ToLower(name));
  }
  return bare;
}

bool IsInDomains(const Request& request, const Document& document) {
  const auto url = net::ParseUrl(document.url);
  const auto holds = [&](const std::string& domain) {
    return url && net::IsUnderDomain(url->host, domain);
  };
  return (request.include_domains.empty() || std::ranges::any_of(request.include_domains, holds)) &&
         std::ranges::none_of(request.exclude_domains, holds);
}

// An error may arrive inside HTTP 200, with its status as a string or a number.
int64_t StatusOf(const net::Response& response, const JsonObject& reply) {
  if (!response.ok()) return response.status;
  int64_t status = GetInteger(reply, "code").value_or(200);
  if (const auto code = GetString(reply, "code"))
    std::from_chars(code->begin(), code->end(), status);
  return status;
}

std::string_view MessageOf(const JsonObject& reply) {
  for (const JsonObject* holder :
       {&reply, &GetObject(reply, "error"), &GetObject(reply, "detail")}) {
    const auto message = FirstText(*holder, {"message", "msg", "error", "detail"});
    if (!message.empty()) return message;
  }
  return {};
}

class WebProvider : public Provider {
 public:
  WebProvider(const WebService& service, std::string endpoint, std::optional<net::ApiKey> key,
              secrets::Scrubber scrubber)
      : service_(service),
        endpoint_(std::move(endpoint)),
        key_(std::move(key)),
        scrubber_(std::move(scrubber)) {}

  [[nodiscard]] std::string_view Name() const override { return service_.id; }

  Result<std::vector<Document>> Search(const Request& asked, const Deadline& deadline) override {
    Request request = asked;
    request.query = scrubber_.Scrub(asked.query).str();  // before a service's limit cuts it
    request.include_domains = BareDomains(asked.include_domains);
    request.exclude_domains = BareDomains(asked.exclude_domains);
    DISCERN_ASSIGN(const JsonObject reply, Send(Encode(service_.ask(request)), deadline));
    auto documents = service_.read(reply);
    if (!documents) {
      return Fail(ErrorCode::kUnavailable,
                  "{}'s reply has no list of results; check search.endpoint, or try again",
                  service_.name);
    }
    std::erase_if(*documents, [&](const Document& document) {
      return document.url.empty() || (service_.lacks_domains && !IsInDomains(request, document)) ||
             (service_.lacks_dates && !request.freshness.Admits(document.published));
    });
    documents->resize(std::min(documents->size(), request.count));
    for (Document& document : *documents) {
      if (document.title.empty()) document.title = document.url;
      if (request.text_limit && CountCodePoints(document.text) > *request.text_limit) {
        const secrets::Scrubbed whole = scrubber_.Scrub(document.text);
        document.text = whole.FirstCodePoints(*request.text_limit).str() + " […]";
      }
    }
    return *std::move(documents);
  }

 private:
  [[nodiscard]] net::Request Encode(const JsonObject& fields) const {
    net::Request request{
        .method = service_.method, .url = endpoint_, .headers = service_.authorize(key_)};
    request.headers.push_back({"Accept", "application/json"});
    if (service_.method == net::Method::kPost) {
      request.body = scrubber_.ScrubJson(fields);
      return request;
    }
    for (const auto& [name, value] : fields) {
      request.query.emplace_back(
          name,
          scrubber_.Scrub(value.is_string() ? std::string(value.get_string()) : ToJson(value)));
    }
    return request;
  }

  [[nodiscard]] Result<JsonObject> Send(const net::Request& request,
                                        const Deadline& deadline) const {
    for (bool retried = false;; retried = true) {
      const auto response = net::Send(request, deadline);
      if (!response) {
        const bool slow = response.error().code == ErrorCode::kTimeout;
        return Fail(response.error().code, "{}: {}{}", service_.name, response.error().message,
                    slow ? "; try again, or raise search.timeoutMs" : "");
      }
      JsonObject reply = ParseJsonObject(response->body).value_or(JsonObject());
      const int64_t status = StatusOf(*response, reply);
      if (status == 200) return reply;

      // A 429 that names a short wait is a burst; without one it may be the day's allowance.
      constexpr Milliseconds kLongestWait(2000);
      auto wait = response->RetryAfter();
      if (!wait && status >= 500) wait = Milliseconds(250);
      const bool passing = (status >= 500 || status == 429) && wait && *wait <= kLongestWait;
      if (retried || !passing || !deadline.Sleep(*wait)) return Refusal(status, reply);
    }
  }

  [[nodiscard]] std::unexpected<Error> Refusal(int64_t status, const JsonObject& reply) const {
    const std::string message = ReplaceAll(MessageOf(reply), key_ ? key_->value : "", "[key]");
    const std::string cause = fmt::format("{}{}{}", status, message.empty() ? "" : ": ",
                                          OneLine(scrubber_.Scrub(message).view(), 160));
    switch (status) {
      case 401:
      case 403:
        return Fail(ErrorCode::kDenied, "{} refused {} ({}); {}", service_.name,
                    key_ ? "the key from " + key_->source : "the request", cause,
                    service_.when_refused);
      case 402:
      case 429:
      case 432:  // Tavily's plan and spending limits
      case 433:
        return Fail(ErrorCode::kQuota,
                    "{}'s rate limit or allowance is used up ({}); wait, or list another provider "
                    "in search.provider",
                    service_.name, cause);
      case 400:
      case 422:
        return Fail(ErrorCode::kInvalid,
                    "{} rejected the request ({}); check the query and the search settings",
                    service_.name, cause);
      default:
        return Fail(ErrorCode::kUnavailable, "{} failed ({}); try again later", service_.name,
                    cause);
    }
  }

  const WebService& service_;
  std::string endpoint_;
  std::optional<net::ApiKey> key_;
  secrets::Scrubber scrubber_;
};

}  // namespace

std::unique_ptr<Provider> MakeWebProvider(const WebService& service, std::string endpoint,
                                          std::optional<net::ApiKey> key,
                                          secrets::Scrubber scrubber) {
  return std::make_unique<WebProvider>(service, std::move(endpoint), std::move(key),
                                       std::move(scrubber));
}

std::string_view FirstText(const JsonObject& object, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const auto text = GetString(object, key); text && !Trim(*text).empty()) return *text;
  }
  return {};
}

}  // namespace discern::search
