#include "net/url.h"

#include <unicode/uidna.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/curl.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "net/address.h"

namespace discern::net {
namespace {

using Parser = std::unique_ptr<CURLU, void (*)(CURLU*)>;

std::string Part(const Parser& parser, CURLUPart part, unsigned flags = 0) {
  char* value = nullptr;
  if (Curl().url_get(parser.get(), part, &value, flags) != CURLUE_OK) return {};
  const std::unique_ptr<char, void (*)(void*)> owner(value, Curl().free);
  return value;
}

bool IsAscii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

// curl's own conversion depends on the locale. Empty when the name is not valid.
std::string ToAsciiHost(std::string_view host) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUIDNAPointer idna(uidna_openUTS46(UIDNA_NONTRANSITIONAL_TO_ASCII, &status));
  UIDNAInfo info = UIDNA_INFO_INITIALIZER;
  std::array<char, 256> ascii{};
  const int length =
      uidna_nameToASCII_UTF8(idna.getAlias(), host.data(), static_cast<int>(host.size()),
                             ascii.data(), ascii.size(), &info, &status);
  if (U_FAILURE(status) != 0 || info.errors != 0) return {};
  return {ascii.data(), static_cast<size_t>(length)};
}

// As browsers do: line breaks and tabs are dropped, and other unsafe bytes are escaped.
std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char c : Trim(text)) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '\t' || c == '\n' || c == '\r') continue;
    if (byte <= ' ' || byte >= 0x7f) {
      escaped += fmt::format("%{:02X}", byte);
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::unexpected<Error> Malformed(std::string_view text, std::string_view cause) {
  return Fail(ErrorCode::kInvalid, "\"{}\" is not an http or https URL: {}", OneLine(text, 120),
              cause);
}

Result<Url> Parse(const Url* base, std::string_view text) {
  const Parser parser(Curl().url(), Curl().url_cleanup);
  if (base != nullptr) Curl().url_set(parser.get(), CURLUPART_URL, base->text.c_str(), 0);
  const CURLUcode code = Curl().url_set(parser.get(), CURLUPART_URL, Escaped(text).c_str(), 0);
  if (code != CURLUE_OK) return Malformed(text, ToLower(Curl().url_strerror(code)));

  Url url;
  url.scheme = Part(parser, CURLUPART_SCHEME);
  if (url.scheme != "http" && url.scheme != "https") {
    return Malformed(text, "its scheme is " + url.scheme);
  }
  url.host = ToLower(Part(parser, CURLUPART_HOST));
  if (url.host.starts_with('[')) url.host = url.host.substr(1, url.host.size() - 2);
  url.port = std::stoi(Part(parser, CURLUPART_PORT, CURLU_DEFAULT_PORT));
  if (!IsAscii(url.host)) {
    url.host = ToAsciiHost(url.host);
    if (url.host.empty()) return Malformed(text, "its host name is not valid");
    // Parsed again, since full-width digits may have just become an address.
    DISCERN_ASSIGN(const Url ascii, Parse(nullptr, url.Origin()));
    url.host = ascii.host;
  }
  url.path = Part(parser, CURLUPART_PATH);
  url.query = Part(parser, CURLUPART_QUERY);
  url.fragment = Part(parser, CURLUPART_FRAGMENT);
  if (const std::string user = Part(parser, CURLUPART_USER, CURLU_URLDECODE); !user.empty()) {
    url.user_info = user + ":" + Part(parser, CURLUPART_PASSWORD, CURLU_URLDECODE);
  }
  url.text = url.Origin() + url.path + (url.query.empty() ? "" : "?") + url.query;
  return url;
}

}  // namespace

std::string Url::Origin() const {
  const std::string name = host.contains(':') ? "[" + host + "]" : host;
  if (port == (scheme == "https" ? 443 : 80)) return scheme + "://" + name;
  return fmt::format("{}://{}:{}", scheme, name, port);
}

bool Url::IsLoopback() const {
  const auto address = Address::Parse(host);
  return address ? address->IsLoopback() : IsUnderDomain(host, "localhost");
}

Result<Url> ParseUrl(std::string_view text) { return Parse(nullptr, text); }

Result<Url> ResolveUrl(const Url& base, std::string_view reference) {
  reference = Trim(reference);
  // curl would drop the last segment of the path for these, and take "mailto:x" for a file name.
  if (reference.empty() || reference.starts_with('#')) {
    return ParseUrl(base.text + std::string(reference));
  }
  const size_t delimiter = reference.find_first_of(":/?#");
  const bool has_scheme = delimiter != std::string_view::npos && reference[delimiter] == ':';
  return Parse(has_scheme ? nullptr : &base, reference);
}

std::string PercentEncode(std::string_view text) {
  if (text.empty()) return {};
  const std::unique_ptr<char, void (*)(void*)> escaped(
      Curl().easy_escape(nullptr, text.data(), static_cast<int>(text.size())), Curl().free);
  return escaped ? escaped.get() : "";
}

bool IsUnderDomain(std::string_view host, std::string_view domain) {
  if (host.ends_with('.')) host.remove_suffix(1);
  if (!host.ends_with(domain)) return false;
  return host.size() == domain.size() || host[host.size() - domain.size() - 1] == '.';
}

}  // namespace discern::net
