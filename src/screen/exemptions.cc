#include "screen/exemptions.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/files.h"
#include "base/strings.h"

namespace discern::screen {
namespace {

constexpr std::string_view kAfterScheme = "://";

struct Address {
  std::string origin;  // "https://example.com"; empty for anything but a URL.
  std::string rest;
};

Address Divide(std::string_view text) {
  const size_t scheme_end = text.find(kAfterScheme);
  if (scheme_end == std::string_view::npos) return {"", std::string(text)};
  const size_t end =
      std::min(text.find_first_of("/\\?#", scheme_end + kAfterScheme.size()), text.size());
  return {ToLower(text.substr(0, end)), end < text.size() ? std::string(text.substr(end)) : "/"};
}

bool Fits(const std::string& glob, const std::string& text) {
  return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

}  // namespace

bool IsExempt(std::string_view source, std::span<const std::string> globs) {
  if (source.empty() || source.contains("/../")) return false;
  const Address address = Divide(source);
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    if (address.origin.empty()) return Fits(ExpandHome(glob).native(), address.rest);
    if (address.origin.contains('@')) return false;
    const Address wanted = Divide(glob.contains('/') ? glob : "*://" + glob + "/*");
    return Fits(wanted.origin, address.origin) && Fits(wanted.rest, address.rest);
  });
}

}  // namespace discern::screen
