#include "net/proxy.h"

#include "base/files.h"
#include "base/strings.h"
#include "net/address.h"

namespace discern::net {
namespace {

std::optional<std::string> EitherCase(const char* name) {
  auto value = Env(ToLower(name).c_str());
  return value ? value : Env(name);
}

bool Exempts(std::string_view entry, const Url& url) {
  if (entry == "*") return true;
  if (const auto range = AddressRange::Parse(entry)) {
    const auto address = Address::Parse(url.host);
    return address && range->Contains(*address);
  }
  if (entry.starts_with('*')) entry.remove_prefix(1);
  if (entry.starts_with('.')) entry.remove_prefix(1);
  if (const std::string port = fmt::format(":{}", url.port); entry.ends_with(port)) {
    entry.remove_suffix(port.size());
  }
  return !entry.empty() && IsUnderDomain(url.host, entry);
}

}  // namespace

std::optional<std::string> ProxyFor(const Url& url) {
  auto proxy = EitherCase(url.scheme == "https" ? "HTTPS_PROXY" : "HTTP_PROXY");
  if (!proxy) proxy = EitherCase("ALL_PROXY");
  if (!proxy || url.IsLoopback()) return std::nullopt;
  const std::string exempt = ReplaceAll(ToLower(EitherCase("NO_PROXY").value_or("")), " ", ",");
  for (const std::string_view entry : Split(exempt, ',')) {
    if (Exempts(entry, url)) return std::nullopt;
  }
  return proxy;
}

}  // namespace discern::net
