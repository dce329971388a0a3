#include "server/connection.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/error.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/strings.h"
#include "server/decompress.h"

namespace discern::server {
namespace {

namespace http = boost::beast::http;
using Parser = http::request_parser<http::string_body>;

constexpr uint32_t kMaxHeaderBytes = 16 * 1024;
constexpr size_t kReadBytes = size_t{64} * 1024;
// Closing with unread input resets the connection, and the client might lose the refusal.
constexpr Milliseconds kLinger{1000};

enum class Then { kKeepOpen, kClose };

std::string HeadOf(const Reply& reply, Then then) {
  std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nCache-Control: no-store\r\n"
      "X-Content-Type-Options: nosniff\r\nConnection: {}\r\n",
      reply.status, std::string_view(http::obsolete_reason(http::int_to_status(reply.status))),
      reply.content_type, reply.body.size(), then == Then::kClose ? "close" : "keep-alive");
  for (const net::Header& header : reply.headers) {
    head += fmt::format("{}: {}\r\n", header.name, header.value);
  }
  return head + "\r\n";
}

Request RequestOf(const Parser::value_type& message) {
  const std::string_view target = message.target();
  Request request{message.method_string(), std::string(target.substr(0, target.find('?')))};
  for (const auto& field : message) request.headers.push_back({field.name_string(), field.value()});
  return request;
}

class Connection {
 public:
  Connection(int socket, const Handler& handler, const Limits& limits, std::stop_token stop)
      : socket_(socket), handler_(handler), limits_(limits), lifetime_(std::move(stop)) {}

  // Returns whether the connection can take another request.
  bool ServeOne() {
    Parser parser;
    parser.header_limit(kMaxHeaderBytes);
    parser.body_limit(limits_.body_bytes);
    if (!Read(parser, &Parser::is_header_done, limits_.header_time)) return false;

    Request request = RequestOf(parser.get());
    if (const auto refusal = handler_.admit(request)) return Refuse(*refusal);
    const std::string encoding = ToLower(request.header("content-encoding").value_or("identity"));
    if (encoding != "identity" && encoding != "zstd") {
      return Refuse(ErrorReply({ErrorCode::kInvalid, "send the body plain or as zstd"}, 415));
    }
    if (EqualsIgnoringCase(request.header("expect").value_or(""), "100-continue") &&
        !Write("HTTP/1.1 100 Continue\r\n\r\n")) {
      return false;
    }
    if (!Read(parser, &Parser::is_done, limits_.body_time)) return false;
    request.body = std::move(parser.get().body());
    if (encoding == "zstd") {
      auto body = DecompressZstd(request.body, limits_.body_bytes);
      if (!body) return Refuse(ErrorReply(body.error()));
      request.body = *std::move(body);
    }

    const Reply reply = handler_.answer(request, lifetime_);
    const Then then = parser.keep_alive() ? Then::kKeepOpen : Then::kClose;
    return Write(HeadOf(reply, then) + (request.method == "HEAD" ? "" : reply.body)) &&
           then == Then::kKeepOpen;
  }

 private:
  // Stopping shuts the socket down, which ends this wait.
  [[nodiscard]] bool WaitUntil(short event, const Deadline& deadline) const {
    pollfd waiting{.fd = socket_, .events = event};
    while (!deadline.Expired()) {
      if (poll(&waiting, 1, static_cast<int>(deadline.Remaining().count())) > 0) return true;
    }
    return false;
  }

  bool Receive(const Deadline& deadline) {
    if (!WaitUntil(POLLIN, deadline)) return false;
    const ssize_t count = recv(socket_, input_.prepare(kReadBytes).data(), kReadBytes, 0);
    if (count > 0) input_.commit(count);
    return count > 0;
  }

  bool Read(Parser& parser, bool (http::basic_parser<true>::*finished)() const,
            Milliseconds limit) {
    const Deadline deadline = lifetime_.Within(limit);
    bool starved = false;
    while (!(parser.*finished)()) {
      // The parser does not limit a chunk's header, which would pile up here.
      if (starved && input_.size() > kReadBytes) return Refuse(Malformed(http::error::bad_chunk));
      if ((starved || input_.size() == 0) && !Receive(deadline)) return false;
      boost::system::error_code error;
      input_.consume(parser.put(input_.data(), error));
      starved = error == http::error::need_more;
      if (error && !starved) return Refuse(Malformed(error));
    }
    return true;
  }

  [[nodiscard]] Reply Malformed(const boost::system::error_code& error) const {
    if (error == http::error::body_limit) {
      return ErrorReply({ErrorCode::kTooLarge,
                         fmt::format("the body is over {} MiB", limits_.body_bytes / kMiB)});
    }
    if (error == http::error::header_limit) {
      return ErrorReply({ErrorCode::kTooLarge, "the headers are over 16 KiB"}, 431);
    }
    return ErrorReply({ErrorCode::kInvalid, "the request is not valid HTTP: " + error.message()});
  }

  [[nodiscard]] bool Write(std::string_view bytes) const {
    const Deadline deadline = Deadline::After(limits_.body_time);
    while (!bytes.empty()) {
      const ssize_t count = send(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (count >= 0) {
        bytes.remove_prefix(count);
      } else if (errno != EAGAIN || !WaitUntil(POLLOUT, deadline)) {
        return false;
      }
    }
    return true;
  }

  // Always false: the connection is over.
  bool Refuse(const Reply& reply) {
    if (!Write(HeadOf(reply, Then::kClose) + reply.body)) return false;
    const Deadline deadline = lifetime_.Within(kLinger);
    while (Receive(deadline)) input_.clear();
    return false;
  }

  int socket_;
  const Handler& handler_;
  const Limits& limits_;
  Deadline lifetime_;
  boost::beast::flat_buffer input_;
};

}  // namespace

void ServeConnection(int socket, const Handler& handler, const Limits& limits,
                     const std::stop_token& stop) {
  Connection connection(socket, handler, limits, stop);
  while (connection.ServeOne()) {
  }
}

void TurnAway(int socket, const Reply& reply) {
  const std::string bytes = HeadOf(reply, Then::kClose) + reply.body;
  send(socket, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  std::array<char, kMaxHeaderBytes> unread{};
  recv(socket, unread.data(), unread.size(), MSG_DONTWAIT);
}

}  // namespace discern::server
