#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/deadline.h"
#include "base/result.h"
#include "net/address.h"
#include "net/url.h"

namespace discern::net {

// Gives the addresses of a host name. Fails with kNotFound when the name has none.
using Resolver = std::function<Result<std::vector<Address>>(const std::string&, const Deadline&)>;
Result<std::vector<Address>> ResolveWithSystem(const std::string& host, const Deadline& deadline);

enum class Route { kDirect, kThroughProxy };

// Keeps URLs that came from outside (search results, links, redirects) away from private and local
// addresses. A value: copy it to allow more for one request. Const members are thread-safe.
class AddressGuard {
 public:
  // `setting` is the configuration key that a refusal names as the remedy.
  explicit AddressGuard(std::string setting, Resolver resolver = ResolveWithSystem);

  // Allows an origin ("http://localhost:3000"; any URL stands for its origin), a host on any port
  // ("wiki.corp"), a host on one port ("wiki.corp:8080"), a domain with its subdomains ("*.corp"),
  // an address or a range ("198.18.0.0/15").
  Status Allow(std::string_view entry);
  Status Allow(std::span<const std::string> entries);
  void AllowOrigin(const Url& url);

  // The only addresses to which `url` may connect. Fails with kDenied if any address of its host is
  // neither public nor allowed. A name that only the proxy can resolve gives no address; it passes
  // unless it has the form of a local name.
  [[nodiscard]] Result<std::vector<Address>> Vet(const Url& url, Route route,
                                                 const Deadline& deadline) const;
  [[nodiscard]] bool Permits(const Url& url, const Address& address) const;

 private:
  [[nodiscard]] bool AllowsByName(const Url& url) const;

  std::string setting_;
  Resolver resolver_;
  std::vector<std::string> origins_;
  std::vector<std::string> hosts_;
  std::vector<std::string> domains_;
  std::vector<AddressRange> ranges_;
};

}  // namespace discern::net
