#include "server/http_server.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <list>
#include <system_error>
#include <thread>

#include "base/sockets.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "server/connection.h"

namespace discern::server {
namespace {

#ifdef POLLRDHUP
constexpr short kPeerLeft = POLLRDHUP;
#else
constexpr short kPeerLeft = POLLHUP;
#endif

std::atomic<int> stop_pipe = -1;

void OnStopSignal(int number) {
  std::signal(number, SIG_DFL);  // so that a second one ends the process at once
  std::ignore = write(stop_pipe, "", 1);
}

void Enable(int socket, int level, int option) {
  const int yes = 1;
  setsockopt(socket, level, option, &yes, sizeof yes);
}

struct Client {
  Descriptor socket;
  std::atomic<bool> done = false;
  bool left = false;
  std::jthread thread;  // last, so that it is joined before its socket closes
};

class ThreadedServer final : public HttpServer {
 public:
  ThreadedServer(Descriptor listener, Limits limits)
      : listener_(std::move(listener)), limits_(limits) {}

  [[nodiscard]] int port() const override {
    sockaddr_in6 address{};  // the port lies at the same offset for IPv4
    socklen_t size = sizeof address;
    getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin6_port);
  }

  void Serve(const Handler& handler) override {
    const auto [stop_reader, stop_writer] = OpenSocketPair();
    stop_pipe = stop_writer.get();
    for (const int number : {SIGINT, SIGTERM}) std::signal(number, OnStopSignal);

    while (Watch(stop_reader.get(), handler)) {
    }
    for (Client& client : clients_) {
      client.thread.request_stop();
      shutdown(client.socket.get(), SHUT_RDWR);
    }
    clients_.clear();
    for (const int number : {SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
  }

 private:
  // Waits for a new client, one that leaves, or the signal to stop, for which it returns false.
  bool Watch(int stop_reader, const Handler& handler) {
    std::vector<pollfd> watched = {{stop_reader, POLLIN}, {listener_.get(), POLLIN}};
    for (const Client& client : clients_) {
      watched.push_back({client.left ? -1 : client.socket.get(), kPeerLeft});
    }
    if (poll(watched.data(), watched.size(), -1) < 0) return true;
    if (watched[0].revents != 0) return false;
    auto event = watched.begin() + 2;
    for (Client& client : clients_) {
      if ((event++)->revents == 0) continue;
      client.left = true;
      client.thread.request_stop();
    }
    clients_.remove_if([](const Client& client) { return client.done.load(); });
    if (watched[1].revents != 0) Accept(handler);
    return true;
  }

  void Accept(const Handler& handler) {
    Descriptor socket = AcceptSocket(listener_);
    if (!socket) return;
    if (clients_.size() >= limits_.connections) {
      Reply busy = ErrorReply(
          {ErrorCode::kUnavailable,
           fmt::format("{} connections are open already; try again shortly", limits_.connections)});
      busy.headers = {{"Retry-After", "1"}};
      TurnAway(socket.get(), busy);
      return;
    }
    Enable(socket.get(), IPPROTO_TCP, TCP_NODELAY);
    Client& client = clients_.emplace_back();
    client.socket = std::move(socket);
    client.thread = std::jthread([this, &client, &handler](const std::stop_token& stop) {
      ServeConnection(client.socket.get(), handler, limits_, stop);
      client.done = true;
      shutdown(client.socket.get(), SHUT_RDWR);  // wakes Watch
    });
  }

  Descriptor listener_;
  Limits limits_;
  std::list<Client> clients_;
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::Listen(const std::string& address, int port,
                                                       Limits limits) {
  if (port < 0 || port > UINT16_MAX) return Fail(ErrorCode::kInvalid, "a port is 0 to 65535");
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(address.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) {
    return Fail(ErrorCode::kInvalid, "\"{}\" is not an IP address to listen on",
                OneLine(address, 60));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  Descriptor listener = OpenSocket(found->ai_family);
  fcntl(listener.get(), F_SETFL, O_NONBLOCK);
  Enable(listener.get(), SOL_SOCKET, SO_REUSEADDR);
  if (bind(listener.get(), found->ai_addr, found->ai_addrlen) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    return Fail(ErrorCode::kUnavailable, "cannot listen on {} port {} ({}); choose another",
                address, port, ToLower(std::generic_category().message(errno)));
  }
  return std::make_unique<ThreadedServer>(std::move(listener), limits);
}

}  // namespace discern::server
