#include "pipeline/canonical_url.h"

#include <algorithm>
#include <array>

#include "base/cut.h"
#include "base/strings.h"
#include "net/url.h"

namespace discern::pipeline {
namespace {

constexpr std::array<std::string_view, 10> kTrackers = {
    "fbclid", "gclid", "dclid", "msclkid", "yclid", "mc_cid", "mc_eid", "igshid", "sc_lid", "_ga"};
constexpr std::array<std::string_view, 8> kSamePageSuffixes = {
    "/print",   "/print.htm", "/print.html", "/amp",
    "/amp.htm", "/amp.html",  "/index.htm",  "/index.html"};

}  // namespace

std::string CanonicalUrl(std::string_view url) {
  const auto parsed = net::ParseUrl(url);
  if (!parsed) return std::string(url.contains("://") ? url : "");

  std::string_view host = parsed->host;
  if (host.starts_with("www.")) host.remove_prefix(4);
  const bool usual_port = parsed->port == (parsed->scheme == "https" ? 443 : 80);

  std::string_view path = WithoutFinalSlashes(parsed->path);
  for (const std::string_view suffix : kSamePageSuffixes) {
    if (path.ends_with(suffix)) path.remove_suffix(suffix.size());
  }

  std::vector<std::string> parameters;
  for (const std::string_view parameter : Split(parsed->query, '&')) {
    const std::string name = ToLower(parameter.substr(0, parameter.find('=')));
    const bool tracks = name.starts_with("utm_") || std::ranges::count(kTrackers, name) > 0;
    if (!name.empty() && !tracks) parameters.emplace_back(parameter);
  }
  std::ranges::sort(parameters);

  // Single-page applications route by fragment.
  const bool routes = parsed->fragment.starts_with('/') || parsed->fragment.starts_with('!');
  return fmt::format("{}:{}{}?{}#{}", host, usual_port ? 0 : parsed->port, path,
                     Join(parameters, "&"), routes ? parsed->fragment : "");
}

}  // namespace discern::pipeline
