#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/address.h"
#include "net/http.h"

// Internal to src/net: one exchange over libcurl, with no redirects.
namespace discern::net {

struct Hop {
  Url url;
  std::vector<Header> headers;
  std::optional<std::string> proxy;
  std::vector<Address> addresses;  // what the guard vetted, so that curl does not resolve again
};

Result<Response> Transfer(const Request& request, const Hop& hop, const Deadline& deadline);

bool IsFollowedRedirect(const Request& request, const Response& head);

}  // namespace discern::net
