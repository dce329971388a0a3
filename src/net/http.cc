#include "net/http.h"

#include <algorithm>
#include <charconv>

#include "base/curl.h"
#include "base/dates.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "net/guard.h"
#include "net/proxy.h"
#include "net/transfer.h"

namespace discern::net {
namespace {

Status CheckHeader(const Header& header) {
  const auto fits_name = [](char c) { return IsAlnum(c) || c == '-' || c == '_'; };
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7f; };
  if (!header.name.empty() && std::ranges::all_of(header.name, fits_name) &&
      std::ranges::none_of(header.value, is_control)) {
    return {};
  }
  return Fail(ErrorCode::kInvalid, "the header \"{}\" has a character that HTTP does not allow",
              OneLine(header.name, 60));
}

bool MayLeaveOrigin(const Header& header) {
  const std::string name = ToLower(header.name);
  return name == "accept" || name == "accept-language" || name == "user-agent";
}

Result<Url> FirstUrl(const Request& request) {
  DISCERN_ASSIGN(Url url, ParseUrl(request.url));
  for (const auto& [name, value] : request.query) {
    const std::string pair = PercentEncode(name) + "=" + PercentEncode(value.view());
    url.text += (url.query.empty() ? "?" : "&") + pair;
    url.query += (url.query.empty() ? "" : "&") + pair;
  }
  return url;
}

// Takes `hop` to the place that a redirect names.
Status Follow(const Request& request, std::string_view location, Hop& hop) {
  auto next = ResolveUrl(hop.url, location);
  if (!next) {
    return Fail(ErrorCode::kInvalid, "{} redirects to something that is not an http or https URL",
                hop.url.host);
  }
  if (next->Origin() == hop.url.Origin()) {
    next->user_info = hop.url.user_info;
  } else if (request.method == Method::kPost) {
    return Fail(ErrorCode::kInvalid, "{} redirects to {}; if you trust it, make that the endpoint",
                hop.url.Origin(), next->Origin());
  } else {
    std::erase_if(hop.headers, [](const Header& header) { return !MayLeaveOrigin(header); });
  }
  if (request.before_redirect) DISCERN_TRY(request.before_redirect(*next));
  hop.url = *std::move(next);
  return {};
}

std::optional<Milliseconds> ParseWait(std::string_view text, double unit_ms) {
  constexpr double kLongestMs = 1e12;
  double number = -1;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || !(number >= 0)) return std::nullopt;
  return Milliseconds(static_cast<int64_t>(std::min(number * unit_ms, kLongestMs)));
}

}  // namespace

std::optional<std::string_view> FindHeader(const std::vector<Header>& headers,
                                           std::string_view name) {
  for (const Header& each : headers) {
    if (EqualsIgnoringCase(each.name, name)) return each.value;
  }
  return std::nullopt;
}

std::optional<Milliseconds> Response::RetryAfter() const {
  if (const auto wait = ParseWait(header("retry-after-ms").value_or(""), 1)) return wait;
  const std::string hint(header("retry-after").value_or(""));
  if (const auto wait = ParseWait(hint, 1000)) return wait;
  const int64_t date = Curl().getdate(hint.c_str(), nullptr);
  if (date < 0) return std::nullopt;
  return Milliseconds(std::max<int64_t>(0, date * 1000 - NowMs()));
}

bool IsFollowedRedirect(const Request& request, const Response& head) {
  const bool keeps_method = head.status == 307 || head.status == 308;
  const bool becomes_get = head.status >= 301 && head.status <= 303;
  return request.max_redirects > 0 && head.header("location") &&
         (keeps_method || (becomes_get && request.method != Method::kPost));
}

Result<Response> Send(const Request& request, const Deadline& deadline) {
  for (const Header& header : request.headers) DISCERN_TRY(CheckHeader(header));
  Hop hop{.headers = request.headers};
  DISCERN_ASSIGN(hop.url, FirstUrl(request));
  for (int redirects = 0;; ++redirects) {
    hop.proxy = ProxyFor(hop.url);
    if (request.guard != nullptr) {
      const Route route = hop.proxy ? Route::kThroughProxy : Route::kDirect;
      DISCERN_ASSIGN(hop.addresses, request.guard->Vet(hop.url, route, deadline));
    }
    DISCERN_ASSIGN(Response response, Transfer(request, hop, deadline));
    if (!IsFollowedRedirect(request, response)) return response;
    if (redirects == request.max_redirects) {
      return Fail(ErrorCode::kInvalid, "{} redirects in a loop: gave up after {}", hop.url.host,
                  Plural(redirects, "redirect"));
    }
    DISCERN_TRY(Follow(request, *response.header("location"), hop));
  }
}

}  // namespace discern::net
