#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace discern::net {

// An absolute http or https URL, normalised by the parser that the client itself uses, so that
// what a guard sees is what is fetched.
struct Url {
  std::string text;    // the whole URL, without user information or fragment
  std::string scheme;  // "http" or "https"
  std::string host;    // lower-case ASCII; an IPv6 address has no brackets
  int port = 0;        // the scheme's default when none was written
  std::string path;    // starts with "/"
  std::string query;   // without "?"
  std::string fragment;
  std::string user_info;  // decoded "user:password", or empty

  // "https://example.com" or "http://[::1]:8080": a default port is left out.
  [[nodiscard]] std::string Origin() const;
  // Whether the host, as written, is `localhost`, a name under it or a loopback address.
  [[nodiscard]] bool IsLoopback() const;
};

// Fails with kInvalid for a malformed URL or another scheme.
Result<Url> ParseUrl(std::string_view text);
// Resolves a link or a Location header against `base`.
Result<Url> ResolveUrl(const Url& base, std::string_view reference);

// Escapes everything but letters, digits and "-._~".
std::string PercentEncode(std::string_view text);

// Whether `host` is `domain` or a name under it. Both must be in lower case.
bool IsUnderDomain(std::string_view host, std::string_view domain);

}  // namespace discern::net
