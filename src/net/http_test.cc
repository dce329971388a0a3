// Every connection here goes to a server that the test itself started on loopback.
#include "net/http.h"

#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "base/descriptor.h"
#include "base/files.h"
#include "base/parallel.h"
#include "net/api_key.h"
#include "net/guard.h"
#include "net/proxy.h"

namespace discern::net {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string Reply(int status, const std::string& body, const std::string& headers = "") {
  return fmt::format("HTTP/1.1 {} X\r\n{}Content-Length: {}\r\n\r\n{}", status, headers,
                     body.size(), body);
}

std::string Redirect(const std::string& to, int status = 302) {
  return Reply(status, "", "Location: " + to + "\r\n");
}

// Answers every request with the same bytes, or with the request itself when given none.
class Server {
 public:
  enum class Then { kKeepOpen, kClose };

  explicit Server(std::optional<std::string> reply = {}, Then then = Then::kKeepOpen)
      : reply_(std::move(reply)), then_(then) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_EQ(bind(listener_.get(), generic, size), 0);
    listen(listener_.get(), 16);
    getsockname(listener_.get(), generic, &size);
    port_ = ntohs(address.sin_port);
    acceptor_ = std::jthread([this] {
      while (Descriptor client{accept(listener_.get(), nullptr, nullptr)}) {
        ++connections;
        workers_.emplace_back(&Server::Serve, this, client.get());
        clients_.push_back(std::move(client));
      }
    });
  }

  ~Server() {
    shutdown(listener_.get(), SHUT_RDWR);
    acceptor_.join();
    for (const Descriptor& client : clients_) shutdown(client.get(), SHUT_RDWR);
  }

  [[nodiscard]] std::string url(const char* host = "127.0.0.1") const {
    return fmt::format("http://{}:{}/", host, port_);
  }

  std::atomic<int> connections = 0;

 private:
  void Serve(int client) {
    std::array<char, 8192> buffer{};
    for (ssize_t count = 0; (count = recv(client, buffer.data(), buffer.size(), 0)) > 0;) {
      const std::string reply = reply_.value_or(Reply(200, std::string(buffer.data(), count)));
      send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
      if (then_ == Then::kClose) shutdown(client, SHUT_RDWR);
    }
  }

  std::optional<std::string> reply_;
  Then then_;
  Descriptor listener_{socket(AF_INET, SOCK_STREAM, 0)};
  int port_ = 0;
  std::vector<Descriptor> clients_;
  std::vector<std::jthread> workers_;
  std::jthread acceptor_;
};

class Http : public ::testing::Test {
 protected:
  Http() {
    for (const char* name : {"http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "all_proxy",
                             "ALL_PROXY", "no_proxy", "NO_PROXY"}) {
      unsetenv(name);
    }
  }

  static Result<Response> Sent(const Request& request) {
    return Send(request, Deadline::After(Milliseconds(10'000)));
  }

  AddressGuard guard_{"read.allow", [](const std::string&, const Deadline&) {
                        return Result<std::vector<Address>>({*Address::Parse("127.0.0.1")});
                      }};
};

TEST_F(Http, KeepsConnectionsAliveAcrossThreads) {
  const Server server;
  ParallelFor(40, 4, [&](size_t i) {
    const std::string path = fmt::format("page{}", i);
    EXPECT_THAT(Sent({.url = server.url() + path}).value().body, HasSubstr("GET /" + path + " "));
  });
  EXPECT_LE(server.connections, 4);
}

TEST_F(Http, AHeaderValueCannotAddAHeader) {
  const Server server;
  EXPECT_EQ(Sent({.url = server.url(), .headers = {{"X-Key", "a\r\nX-More: b"}}}).error().message,
            "the header \"X-Key\" has a character that HTTP does not allow");
  EXPECT_EQ(server.connections, 0);
}

TEST_F(Http, KeysDoNotFollowARedirectToAnotherOrigin) {
  const Server target;
  const Server first(Redirect(target.url(), 307));
  Request request{.url = first.url(),
                  .headers = {{"Authorization", "hush"}, {"X-Key", "hush"}, {"Accept", "a/b"}}};
  const Response response = Sent(request).value();
  EXPECT_EQ(response.url.text, target.url());
  EXPECT_THAT(response.body, HasSubstr("Accept: a/b"));
  EXPECT_THAT(response.body, Not(HasSubstr("hush")));

  request.method = Method::kPost;
  EXPECT_THAT(Sent(request).error().message, HasSubstr("make that the endpoint"));
  request.max_redirects = 0;
  EXPECT_EQ(Sent(request).value().status, 307);
}

TEST_F(Http, EachFaultHasItsOwnMessage) {
  // Two layers of gzip around 100,000 zero bytes.
  const std::string packed(
      "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\x93\xef\xe6\x60\x00\x01\x26\xe6\xb7\x07\x0d\x19"
      "\x81\x8c\x43\x0b\xbe\xfa\xe7\xf2\xf2\x2f\x60\xa0\x31\x68\x08\x67\xae\x9d\x2a\x78\x65\x41"
      "\x1b\x23\x03\x00\x93\xb5\xf9\x2f\x84\x00\x00\x00",
      56);
  for (const auto& [reply, message] : std::vector<std::pair<std::string, std::string>>{
           {Redirect("/again"), "127.0.0.1 redirects in a loop: gave up after 10 redirects"},
           {Redirect("ftp://127.0.0.1/"),
            "127.0.0.1 redirects to something that is not an http or https URL"},
           {"", "127.0.0.1 closed the connection without a reply"},
           {Reply(200, "whole").substr(0, 39), "the reply from 127.0.0.1 was cut off"},
           {Reply(200, "not gzip at all", "Content-Encoding: gzip\r\n"),
            "cannot decompress the reply from 127.0.0.1"},
           {Reply(200, packed, "Content-Encoding: gzip, gzip\r\n"),
            "the reply from 127.0.0.1 is larger than the limit of 1000 bytes"}}) {
    const bool loops = reply.contains("/again");
    const Server server(reply, loops ? Server::Then::kKeepOpen : Server::Then::kClose);
    const auto response = Sent({.url = server.url(), .max_body_bytes = 1000});
    EXPECT_EQ(response ? "no error" : response.error().message, message);
  }
}

TEST_F(Http, AStallEndsAtTheDeadlineOrOnCancellation) {
  const Server silent("");
  EXPECT_EQ(Send({.url = silent.url()}, Deadline::After(Milliseconds(30))).error().message,
            "the request to 127.0.0.1 timed out");
  std::stop_source source;
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(Milliseconds(30));
    source.request_stop();
  });
  EXPECT_EQ(Send({.url = silent.url()}, Deadline(source.get_token())).error().code,
            ErrorCode::kCancelled);
}

TEST_F(Http, ASinkGetsOnlyTheBodyOfASuccess) {
  const Server target;
  const Server first(Reply(302, "moved", "Location: " + target.url() + "\r\n"));
  const Server missing(Reply(404, "gone"));
  std::string received;
  std::optional<uint64_t> stated;
  Request request{.url = first.url(), .range_start = 7};
  request.sink = {.begin = [&](const Response&, auto length) { return stated = length, Status(); },
                  .write = [&](std::string_view bytes) { return received += bytes, Status(); }};
  EXPECT_EQ(Sent(request).value().body, "");
  EXPECT_THAT(received, HasSubstr("Range: bytes=7-"));
  request.url = missing.url();
  EXPECT_EQ(Sent(request).value().body, "gone");
  EXPECT_EQ(stated, received.size());
}

TEST_F(Http, F6EveryHopIsVetted) {
  const Server inner;
  const Server outer(Redirect(inner.url()));
  ASSERT_TRUE(guard_.Allow(outer.url()));
  const Request request{.url = outer.url(), .guard = &guard_};
  EXPECT_EQ(Sent(request).error().code, ErrorCode::kDenied);
  EXPECT_EQ(inner.connections, 0);
  ASSERT_TRUE(guard_.Allow(inner.url()));
  EXPECT_EQ(Sent(request).value().status, 200);
}

TEST_F(Http, ConnectsToTheAddressThatWasVetted) {
  const Server server;
  ASSERT_TRUE(guard_.Allow("docs.test"));
  EXPECT_THAT(Sent({.url = server.url("docs.test"), .guard = &guard_}).value().body,
              HasSubstr("Host: docs.test:"));
}

TEST_F(Http, TheProxyItselfIsNotVetted) {
  const Server proxy;
  setenv("HTTP_PROXY", proxy.url().c_str(), 1);
  const Request request{.url = proxy.url("docs.test"), .guard = &guard_};
  EXPECT_EQ(Sent(request).error().code, ErrorCode::kDenied);
  ASSERT_TRUE(guard_.Allow("docs.test"));
  EXPECT_THAT(Sent(request).value().body, HasSubstr("GET http://docs.test:"));
}

TEST_F(Http, NoProxyExemptsHosts) {
  setenv("HTTPS_PROXY", "http://proxy.test:3128", 1);
  setenv("NO_PROXY", ".Corp.test, 10.0.0.0/8,one.test:8443", 1);
  for (const char* url : {"https://a.corp.test/", "https://corp.test/", "https://10.2.3.4/",
                          "https://one.test:8443/", "https://localhost/", "http://a.test/"}) {
    EXPECT_EQ(ProxyFor(*ParseUrl(url)), std::nullopt) << url;
  }
  for (const char* url : {"https://notcorp.test/", "https://one.test/"}) {
    EXPECT_EQ(ProxyFor(*ParseUrl(url)), "http://proxy.test:3128") << url;
  }
}

TEST(Response, ReadsEveryFormOfRetryAfter) {
  const auto wait = [](std::vector<Header> headers) {
    return Response{.headers = std::move(headers)}.RetryAfter().value_or(Milliseconds(-1)).count();
  };
  EXPECT_EQ(wait({{"Retry-After", "2"}, {"retry-after-ms", "150"}}), 150);
  EXPECT_EQ(wait({{"Retry-After", "1.5"}}), 1500);
  EXPECT_EQ(wait({{"Retry-After", "Wed, 21 Oct 2015 07:28:00 GMT"}}), 0);
  EXPECT_EQ(wait({{"Retry-After", "soon"}}), -1);
  EXPECT_EQ(wait({}), -1);
}

TEST(ApiKey, ComesFromTheOptionThenTheEnvironmentThenAFile) {
  const Path file = Path(::testing::TempDir()) / fmt::format("discern-key-{}", getpid());
  KeySources sources{"judge", "from-option", {"DISCERN_TEST_KEY"}, "", file};
  setenv("DISCERN_TEST_KEY", " from-env ", 1);
  ASSERT_TRUE(ReplaceFile(file,
                          "\xEF\xBB\xBF"
                          "from-file\r\n"));
  EXPECT_EQ(FindApiKey(sources).value()->value, "from-option");
  sources.api_key = "";
  EXPECT_EQ(FindApiKey(sources).value()->value, "from-env");
  unsetenv("DISCERN_TEST_KEY");
  EXPECT_EQ(FindApiKey(sources).value()->value, "from-file");

  ASSERT_TRUE(ReplaceFile(file, "export KEY=hush\n"));
  EXPECT_THAT(FindApiKey(sources).error().message, Not(HasSubstr("hush")));
  std::filesystem::remove(file);
  EXPECT_FALSE(FindApiKey(sources).value());
  sources.key_file = file;
  EXPECT_THAT(FindApiKey(sources).error().message, HasSubstr("judge.keyFile: "));
}

}  // namespace
}  // namespace discern::net
