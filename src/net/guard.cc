#include "net/guard.h"

#include <netdb.h>

#include <algorithm>
#include <array>
#include <future>
#include <memory>
#include <thread>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::net {
namespace {

Result<std::vector<Address>> LookUp(const std::string& host) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* list = nullptr;
  if (const int code = getaddrinfo(host.c_str(), nullptr, &hints, &list); code != 0) {
    return Fail(ErrorCode::kNotFound, "cannot resolve {} ({}); check the name and the network",
                host, ToLower(gai_strerror(code)));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(list, freeaddrinfo);
  std::vector<Address> addresses;
  for (const addrinfo* entry = list; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    getnameinfo(entry->ai_addr, entry->ai_addrlen, text.data(), text.size(), nullptr, 0,
                NI_NUMERICHOST);
    if (const auto address = Address::Parse(text.data())) addresses.push_back(*address);
  }
  return addresses;
}

bool LooksLocal(std::string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  constexpr std::array kLocalDomains = {"local", "localdomain", "internal", "intranet",
                                        "lan",   "corp",        "home",     "home.arpa"};
  return !host.contains('.') || std::ranges::any_of(kLocalDomains, [&](const char* domain) {
    return IsUnderDomain(host, domain);
  });
}

bool Has(const std::vector<std::string>& list, const std::string& item) {
  return std::ranges::find(list, item) != list.end();
}

}  // namespace

Result<std::vector<Address>> ResolveWithSystem(const std::string& host, const Deadline& deadline) {
  // getaddrinfo cannot be interrupted, so it runs on a thread that may outlive this call.
  std::packaged_task task([host] { return LookUp(host); });
  auto addresses = task.get_future();
  std::thread(std::move(task)).detach();
  while (addresses.wait_for(Milliseconds(20)) != std::future_status::ready) {
    DISCERN_TRY(deadline.Check("resolving " + host));
  }
  return addresses.get();
}

AddressGuard::AddressGuard(std::string setting, Resolver resolver)
    : setting_(std::move(setting)), resolver_(std::move(resolver)) {}

Status AddressGuard::Allow(std::string_view entry) {
  entry = Trim(entry);
  if (const auto range = AddressRange::Parse(entry)) {
    ranges_.push_back(*range);
    return {};
  }
  const bool is_origin = entry.contains("://");
  const bool is_domain = entry.starts_with("*.");
  const std::string name(entry.substr(is_domain ? 2 : 0));
  const auto url = ParseUrl(is_origin ? name : "http://" + name);
  const bool has_port = name.contains(':') && !name.ends_with(']');
  if (!url || url->host.contains('*') || (!is_origin && name.contains('/')) ||
      (is_domain && has_port)) {
    return Fail(ErrorCode::kInvalid,
                "{}: \"{}\" is not an origin, a host, \"*.domain\" or a range such as 10.0.0.0/8",
                setting_, OneLine(entry, 80));
  }
  if (is_origin) {
    AllowOrigin(*url);
  } else if (has_port) {
    AllowOrigin(*url);
    AllowOrigin({.scheme = "https", .host = url->host, .port = url->port});
  } else {
    (is_domain ? domains_ : hosts_).push_back(url->host);
  }
  return {};
}

Status AddressGuard::Allow(std::span<const std::string> entries) {
  for (const std::string& entry : entries) DISCERN_TRY(Allow(entry));
  return {};
}

void AddressGuard::AllowOrigin(const Url& url) { origins_.push_back(url.Origin()); }

bool AddressGuard::AllowsByName(const Url& url) const {
  return Has(origins_, url.Origin()) || Has(hosts_, url.host) ||
         std::ranges::any_of(
             domains_, [&](const std::string& domain) { return IsUnderDomain(url.host, domain); });
}

bool AddressGuard::Permits(const Url& url, const Address& address) const {
  return address.IsPublic() || AllowsByName(url) ||
         std::ranges::any_of(ranges_,
                             [&](const AddressRange& range) { return range.Contains(address); });
}

Result<std::vector<Address>> AddressGuard::Vet(const Url& url, Route route,
                                               const Deadline& deadline) const {
  const auto literal = Address::Parse(url.host);
  Result<std::vector<Address>> addresses;
  if (literal) {
    addresses = {*literal};
  } else if (url.IsLoopback()) {
    addresses = {*Address::Parse("127.0.0.1"), *Address::Parse("::1")};
    // Allowing either loopback address is enough for its name.
    if (Permits(url, addresses->front()) != Permits(url, addresses->back())) {
      std::erase_if(*addresses, [&](const Address& address) { return !Permits(url, address); });
    }
  } else {
    addresses = resolver_(url.host, deadline);
  }
  if (addresses && addresses->empty()) {
    addresses = Fail(ErrorCode::kNotFound, "cannot resolve {}; check the name", url.host);
  }

  if (!addresses) {
    if (route == Route::kDirect || addresses.error().code != ErrorCode::kNotFound) return addresses;
    if (AllowsByName(url) || !LooksLocal(url.host)) return {};
    return Fail(ErrorCode::kDenied, "{} is a private or local name; to read it, add \"{}\" to {}",
                url.host, url.Origin(), setting_);
  }
  for (const Address& address : *addresses) {
    if (Permits(url, address)) continue;
    return Fail(
        ErrorCode::kDenied,
        "{} is a private or local address; to read it, add \"{}\" or the address range to {}",
        literal ? url.host : fmt::format("{} ({})", url.host, address.ToString()), url.Origin(),
        setting_);
  }
  return addresses;
}

}  // namespace discern::net
