#pragma once

#include <optional>

#include "server/http_server.h"

namespace discern::server {

// The file of the lab's page that `request` asks for, if it asks for one. These hold no data, so
// they need no token.
std::optional<Reply> PageFile(const Request& request);

}  // namespace discern::server
