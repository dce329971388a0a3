#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/deadline.h"
#include "base/result.h"
#include "net/url.h"
#include "secrets/scrubbed.h"

namespace discern::net {

class AddressGuard;

struct Header {
  std::string name;
  std::string value;
};

// The value of the first header of that name, in any letter case.
std::optional<std::string_view> FindHeader(const std::vector<Header>& headers,
                                           std::string_view name);

struct Response {
  int status = 0;
  std::vector<Header> headers;
  std::string body;  // decoded; empty when a sink took it
  Url url;           // after redirects

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const {
    return FindHeader(headers, name);
  }
  // From `retry-after-ms`, else from `Retry-After` in seconds or as a date.
  [[nodiscard]] std::optional<Milliseconds> RetryAfter() const;
};

// Takes the body of a 2xx response as it arrives. An error from either function ends the transfer
// and is what Send returns.
struct Sink {
  // Called once, before any write. `head.status` is 206 if a range was honoured, and 200 if the
  // body starts over. `length` is that of the bytes to come, when the server states it.
  std::function<Status(const Response& head, std::optional<uint64_t> length)> begin;
  std::function<Status(std::string_view bytes)> write;
};

enum class Method { kGet, kHead, kPost };

struct Request {
  Method method = Method::kGet;
  std::string url;
  // Escaped and added to the URL's query.
  std::vector<std::pair<std::string, secrets::Scrubbed>> query;
  // Only Accept, Accept-Language and User-Agent follow a redirect to another origin, so a key never
  // does, whatever its header.
  std::vector<Header> headers;
  secrets::Scrubbed body;  // for kPost; sent as JSON unless `headers` has a Content-Type

  // Of the decoded body, a sink's too.
  uint64_t max_body_bytes = uint64_t{32} << 20U;
  // With 0, a redirect is returned as the response. A POST follows only 307 and 308, and only
  // within its origin.
  int max_redirects = 10;
  // Asks for the body from this byte on.
  uint64_t range_start = 0;
  // Gives up when nothing arrives for this long; for transfers with no useful deadline.
  std::optional<std::chrono::seconds> stall_limit;

  // Vets every hop. Required for any URL that did not come from the user's settings.
  const AddressGuard* guard = nullptr;
  // Asked before each redirect is followed; an error ends the request.
  std::function<Status(const Url&)> before_redirect;
  // With a sink the body is asked for uncompressed, so that lengths and ranges count its bytes.
  std::optional<Sink> sink;
};

// Makes a request on a kept-alive connection when there is one. Safe to call from several threads.
// Honours HTTPS_PROXY, HTTP_PROXY, ALL_PROXY, NO_PROXY, SSL_CERT_FILE and SSL_CERT_DIR.
//
// Any HTTP status is a Response. Errors name the host, and never the path or a header's value:
//   kInvalid      a malformed URL or header, a redirect loop, a bad certificate or encoding
//   kDenied       refused by the guard
//   kNotFound     the host name does not resolve
//   kUnavailable  no connection, or a reply that was cut off: worth another try
//   kTooLarge, kTimeout, kCancelled
Result<Response> Send(const Request& request, const Deadline& deadline);

}  // namespace discern::net
