#pragma once

#include <optional>
#include <string>

#include "net/url.h"

namespace discern::net {

// The proxy that the environment names for `url`: HTTPS_PROXY or HTTP_PROXY, then ALL_PROXY, in
// either letter case, unless NO_PROXY lists the host. Loopback is never proxied.
//
// Decided here and not by curl, because the address guard must know the route.
std::optional<std::string> ProxyFor(const Url& url);

}  // namespace discern::net
