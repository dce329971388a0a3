#include "extract/links.h"

#include <fmt/core.h>

#include <memory>

#include "base/curl.h"
#include "base/strings.h"

namespace discern::extract {
namespace {

constexpr std::size_t kLongestUrl = 2000;

std::string Escaped(std::string_view url) {
  std::string escaped;
  for (const char c : url) {
    if (c == '\n' || c == '\r' || c == '\t') continue;
    if ((c >= 0 && c <= ' ') || std::string_view("()<>|\"\\`").contains(c)) {
      escaped += fmt::format("%{:02X}", static_cast<int>(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string Resolve(const std::string& reference, const std::string& base) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(Curl().url(), Curl().url_cleanup);
  char* text = nullptr;
  if (Curl().url_set(url.get(), CURLUPART_URL, base.c_str(), 0) != CURLUE_OK ||
      Curl().url_set(url.get(), CURLUPART_USER, nullptr, 0) != CURLUE_OK ||
      Curl().url_set(url.get(), CURLUPART_PASSWORD, nullptr, 0) != CURLUE_OK ||
      Curl().url_set(url.get(), CURLUPART_URL, reference.c_str(), 0) != CURLUE_OK ||
      Curl().url_get(url.get(), CURLUPART_URL, &text, 0) != CURLUE_OK) {
    return "";
  }
  const std::unique_ptr<char, void (*)(void*)> owned(text, Curl().free);
  return Escaped(text);
}

}  // namespace

std::string AbsoluteUrl(std::string_view reference, const std::string& base) {
  std::string url = Escaped(Trim(reference));
  if (url.empty() || url.starts_with('#') || url.size() > kLongestUrl) return "";
  const std::size_t mark = url.find_first_of(":/?#");
  if (mark != std::string::npos && url[mark] == ':') {
    const std::string scheme = ToLower(std::string_view(url).substr(0, mark));
    return scheme == "https" || scheme == "http" || scheme == "mailto" || scheme == "ftp" ? url
                                                                                          : "";
  }
  const bool on_web = base.starts_with("https://") || base.starts_with("http://");
  return on_web && base.size() <= kLongestUrl ? Resolve(url, base) : url;
}

}  // namespace discern::extract
