#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/deadline.h"
#include "base/files.h"
#include "base/result.h"
#include "net/http.h"

namespace discern::server {

struct Request {
  std::string method;
  std::string path;  // without the query
  std::vector<net::Header> headers;
  std::string body;  // decompressed

  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const {
    return net::FindHeader(headers, name);
  }
};

struct Reply {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
  std::vector<net::Header> headers;
};

// {"error": {"code", "message"}}, with the status that suits the code unless one is given.
Reply ErrorReply(const Error& error, std::optional<int> status = std::nullopt);

// Both functions are called from several threads.
struct Handler {
  // Sees a request before its body is read. A reply refuses it and ends the connection.
  std::function<std::optional<Reply>(const Request&)> admit;
  // The deadline is cancelled when the client leaves or the server stops.
  std::function<Reply(const Request&, const Deadline&)> answer;
};

struct Limits {
  size_t body_bytes = 32 * kMiB;  // before and after decompression
  size_t connections = 64;
  Milliseconds header_time{10'000};  // also how long an idle connection is kept
  Milliseconds body_time{60'000};    // for reading a body, or writing one
};

// An HTTP/1.1 server with a thread for each connection.
class HttpServer {
 public:
  // `address` is an IP address. Port 0 takes any free one.
  static Result<std::unique_ptr<HttpServer>> Listen(const std::string& address, int port,
                                                    Limits limits = {});
  virtual ~HttpServer() = default;

  [[nodiscard]] virtual int port() const = 0;
  // Serves until SIGINT or SIGTERM, then cancels the requests in hand and waits for them.
  virtual void Serve(const Handler& handler) = 0;
};

}  // namespace discern::server
