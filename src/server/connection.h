#pragma once

#include <stop_token>

#include "server/http_server.h"

// Internal to src/server; its source is the only one that includes Beast.
namespace discern::server {

// Answers requests on a connected socket until it is closed, idle, refused or stopped.
void ServeConnection(int socket, const Handler& handler, const Limits& limits,
                     const std::stop_token& stop);

// Answers without reading the request, and without waiting.
void TurnAway(int socket, const Reply& reply);

}  // namespace discern::server
