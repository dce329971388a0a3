#include "judge/transport.h"

#include <algorithm>
#include <random>

#include "base/strings.h"
#include "base/utf8.h"
#include "net/http.h"
#include "secrets/scrubber.h"

namespace discern::judge {
namespace {

constexpr int kRetries = 2;
constexpr Milliseconds kFirstBackoff{500};
constexpr Milliseconds kLongestHint{60'000};
// Only for the providers' own services: a self-hosted model may need all the time that it is given.
constexpr Milliseconds kAttemptLimit{10'000};

std::string ValidationMessage(const JsonArray& faults) {
  std::vector<std::string> lines;
  for (const Json& fault : faults) {
    if (!fault.is_object()) continue;
    lines.push_back(fmt::format("{}: {}", Join(GetStrings(fault.get_object(), "loc"), "."),
                                GetString(fault.get_object(), "msg").value_or("invalid")));
  }
  return Join(lines, "; ");
}

// Services and gateways each keep the text of an error in their own place.
std::string ServersMessage(std::string_view body) {
  const auto reply = ParseJsonObject(body);
  if (!reply) return Trim(body).starts_with('<') ? "" : std::string(body);
  for (const char* key : {"error", "message", "detail", "title"}) {
    auto text = GetString(*reply, key);
    if (!text) text = GetString(GetObject(*reply, key), "message");
    if (!text) text = GetString(GetObject(*reply, key), "error_type");
    if (text) return std::string(*text);
  }
  return ValidationMessage(GetArray(*reply, "detail"));
}

bool SaysTooLarge(const net::Response& response) {
  if (response.status == 413) return true;
  if (response.status != 400 && response.status != 422) return false;
  const std::string text = ToLower(ServersMessage(response.body));
  return response.body.contains("max_tokens_exceeded") ||
         (text.contains("questions") && (text.contains("too many") || text.contains("at most")));
}

Error Refusal(const Deployment& deployment, const net::Response& response) {
  const auto error = [&](ErrorCode code, std::string_view cause, std::string_view remedy) {
    std::string said = ServersMessage(response.body);
    if (deployment.key) said = ReplaceAll(said, deployment.key->value, "[key]");
    said = OneLine(secrets::Scrubber().Scrub(said).view(), 160);
    return Error{code, fmt::format("the judge at {} {} (HTTP {}{}{}); {}", response.url.host, cause,
                                   response.status, said.empty() ? "" : ": ", said, remedy)};
  };
  if (SaysTooLarge(response)) {
    return error(ErrorCode::kTooLarge, "cannot take so much text", "judge it in smaller pieces");
  }
  if (response.status == 401 || response.status == 403) {
    if (!deployment.key) return error(ErrorCode::kDenied, "wants a key", deployment.how_to_set_key);
    const std::string remedy = "check the key in " + deployment.key->source;
    return response.status == 401
               ? error(ErrorCode::kDenied, "refused the key", remedy)
               : error(ErrorCode::kDenied, "refused access", remedy + " and judge.model");
  }
  if (response.status == 402) {
    return error(ErrorCode::kQuota, "wants payment", "add funds to the account");
  }
  if (response.status == 429) {
    const auto wait = std::chrono::ceil<std::chrono::seconds>(
        response.RetryAfter().value_or(Milliseconds::zero()));
    return error(
        ErrorCode::kQuota, "is limiting requests",
        wait.count() > 0 ? fmt::format("try again in {} s", wait.count()) : "try again later");
  }
  if (response.status == 408 || response.status >= 500) {
    return error(ErrorCode::kUnavailable, "is failing", "try again later");
  }
  if (response.status == 400 || response.status == 422) {
    return error(ErrorCode::kInvalid, "rejected the request",
                 "check judge.model and the questions");
  }
  return error(ErrorCode::kInvalid, "does not answer there",
               "check judge.endpoint and judge.model");
}

bool WorthRetrying(const Result<net::Response>& response) {
  if (response)
    return response->status == 408 || response->status == 429 || response->status >= 500;
  const ErrorCode code = response.error().code;
  return code == ErrorCode::kUnavailable || code == ErrorCode::kTimeout ||
         code == ErrorCode::kNotFound;
}

Milliseconds WaitAfter(int attempt, const Result<net::Response>& response) {
  const auto hint = response ? response->RetryAfter() : std::nullopt;
  if (hint && *hint <= kLongestHint) return *hint;
  std::random_device random;
  const double share = std::uniform_real_distribution(0.75, 1.0)(random);
  return std::chrono::duration_cast<Milliseconds>(kFirstBackoff * (1 << attempt) * share);
}

Result<JsonObject> ReplyOf(const Deployment& deployment, const Result<net::Response>& response) {
  if (!response) {
    const ErrorCode code = response.error().code;
    const bool is_outage = code == ErrorCode::kNotFound || code == ErrorCode::kTooLarge;
    return Fail(is_outage ? ErrorCode::kUnavailable : code, "the judge did not answer: {}{}",
                response.error().message,
                code == ErrorCode::kTimeout ? "; try again, or raise judge.timeoutMs" : "");
  }
  if (!response->ok()) return std::unexpected(Refusal(deployment, *response));
  auto reply = ParseJsonObject(response->body);
  if (reply) return reply;
  return Fail(ErrorCode::kUnavailable,
              "the judge at {} sent something that is not a JSON object; check judge.endpoint",
              response->url.host);
}

Result<JsonObject> Post(const Deployment& deployment, const secrets::Scrubbed& body, Retry retry,
                        const Deadline& deadline) {
  if (deployment.is_preset && !deployment.key) {
    return Fail(ErrorCode::kDenied, "the judge \"{}\" has no key; {}", deployment.provider,
                deployment.how_to_set_key);
  }
  net::Request request{.method = net::Method::kPost, .url = deployment.endpoint, .body = body};
  for (int attempt = 0;; ++attempt) {
    request.headers = {{"Accept", "application/json"}};
    if (deployment.key) {
      request.headers.push_back({"Authorization", "Bearer " + deployment.key->value});
    }
    if (attempt > 0) request.headers.push_back({"X-TypeSafe-Retry-Count", std::to_string(attempt)});
    const auto response =
        net::Send(request, deployment.is_preset ? deadline.Within(kAttemptLimit) : deadline);
    if (retry == Retry::kAsUsual && attempt < kRetries && WorthRetrying(response)) {
      const Milliseconds wait = WaitAfter(attempt, response);
      if (wait < deadline.Remaining() && deadline.Sleep(wait)) continue;
      if (deadline.Cancelled()) DISCERN_TRY(deadline.Check("the judgment"));
    }
    return ReplyOf(deployment, response);
  }
}

}  // namespace

Transport HttpTransport(std::shared_ptr<const Deployment> deployment) {
  return [deployment = std::move(deployment)](const secrets::Scrubbed& body, Retry retry,
                                              const Deadline& deadline) {
    return Post(*deployment, body, retry, deadline);
  };
}

}  // namespace discern::judge
