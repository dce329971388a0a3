#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/http_server.h"

namespace discern::server {

// Who may use the server.
struct Access {
  std::string token;
  // Names, in lower case, under which it may be reached besides `localhost` and IP addresses. A web
  // page can point a name of its own at this machine, but cannot make an address its origin.
  std::vector<std::string> host_names;

  // Refuses a foreign Host or Origin header, or a missing or wrong bearer token.
  [[nodiscard]] std::optional<Reply> Refusal(const Request& request) const;
};

struct Token {
  std::string value;
  std::string source;  // the variable or file
};

// From `file` if one is named, else DISCERN_TOKEN, else the file `serve.token` in the state folder,
// which is made on first use.
Result<Token> FindToken(const std::string& file);

}  // namespace discern::server
