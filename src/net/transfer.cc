#include "net/transfer.h"

#include <array>

#include "base/curl.h"
#include "base/files.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "base/version.h"
#include "net/connection.h"
#include "net/guard.h"

namespace discern::net {
namespace {

constexpr size_t kMaxHeaderBytes = size_t{256} * 1024;
constexpr long kConnectTimeoutMs = 20'000;

class StringList {
 public:
  void Add(const std::string& line) {
    head_.reset(Curl().slist_append(head_.release(), line.c_str()));
  }
  [[nodiscard]] curl_slist* get() const { return head_.get(); }

 private:
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> head_{nullptr, Curl().slist_free_all};
};

// The path compiled into libcurl is that of the system it was built on.
std::optional<std::string> CertificateBundle() {
  if (auto chosen = Env("SSL_CERT_FILE")) return chosen;
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) return path;
  }
  return std::nullopt;
}

// The state of one transfer, which curl's callbacks fill in.
class Exchange {
 public:
  Exchange(const Request& request, const Hop& hop, CURL* curl)
      : request_(request), hop_(hop), curl_(curl), response_{.url = hop.url} {
    SetRequest();
    SetRoute();
    SetCallbacks();
  }

  Result<Response> Finish(CURLcode code, const Deadline& deadline) {
    if (code == CURLE_OK && !begun_) refusal_ = Begin();
    DISCERN_TRY(refusal_);
    if (code == CURLE_OK) return std::move(response_);
    // The body of a redirect is never used, so a fault in it does not matter.
    if (begun_ && IsFollowedRedirect(request_, response_)) return std::move(response_);
    DISCERN_TRY(deadline.Check("the request to " + hop_.url.host));
    return Explain(code);
  }

 private:
  void SetRequest() {
    Curl().easy_setopt(curl_, CURLOPT_URL, hop_.url.text.c_str());
    Curl().easy_setopt(curl_, CURLOPT_PROTOCOLS_STR, "http,https");
    Curl().easy_setopt(curl_, CURLOPT_USERAGENT, fmt::format("discern/{}", Version()).c_str());
    if (!hop_.url.user_info.empty()) {
      Curl().easy_setopt(curl_, CURLOPT_USERPWD, hop_.url.user_info.c_str());
    }
    if (request_.range_start > 0) {
      Curl().easy_setopt(curl_, CURLOPT_RANGE, fmt::format("{}-", request_.range_start).c_str());
    }
    if (request_.sink || request_.range_start > 0 || request_.method == Method::kHead) {
      headers_.Add("Accept-Encoding: identity");
    }
    Curl().easy_setopt(curl_, CURLOPT_ACCEPT_ENCODING, "");
    bool typed = false;
    for (const Header& header : hop_.headers) {
      headers_.Add(header.name + ": " + header.value);
      typed = typed || EqualsIgnoringCase(header.name, "content-type");
    }
    if (request_.method == Method::kHead) Curl().easy_setopt(curl_, CURLOPT_NOBODY, 1L);
    if (request_.method == Method::kPost) {
      const std::string_view body = request_.body.view();
      Curl().easy_setopt(curl_, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
      Curl().easy_setopt(curl_, CURLOPT_POSTFIELDS, body.empty() ? "" : body.data());
      if (!typed) headers_.Add("Content-Type: application/json");
      headers_.Add("Expect:");
    }
    Curl().easy_setopt(curl_, CURLOPT_HTTPHEADER, headers_.get());
  }

  void SetRoute() {
    Curl().easy_setopt(curl_, CURLOPT_PROXY, hop_.proxy.value_or("").c_str());
    Curl().easy_setopt(curl_, CURLOPT_NOPROXY, "");
    Curl().easy_setopt(curl_, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (const auto bundle = CertificateBundle()) {
      Curl().easy_setopt(curl_, CURLOPT_CAINFO, bundle->c_str());
      Curl().easy_setopt(curl_, CURLOPT_PROXY_CAINFO, bundle->c_str());
    }
    // curl keeps a parsed bundle between connections only when it has no folder of certificates.
    const auto folder = Env("SSL_CERT_DIR");
    Curl().easy_setopt(curl_, CURLOPT_CAPATH, folder ? folder->c_str() : nullptr);
    Curl().easy_setopt(curl_, CURLOPT_CONNECTTIMEOUT_MS, kConnectTimeoutMs);
    Curl().easy_setopt(curl_, CURLOPT_TCP_KEEPALIVE, 1L);
    Curl().easy_setopt(curl_, CURLOPT_NOSIGNAL, 1L);
    // Otherwise an abandoned transfer waits for its name lookup to end.
    Curl().easy_setopt(curl_, CURLOPT_QUICK_EXIT, 1L);
    if (request_.stall_limit) {
      Curl().easy_setopt(curl_, CURLOPT_LOW_SPEED_LIMIT, 1L);
      Curl().easy_setopt(curl_, CURLOPT_LOW_SPEED_TIME,
                         static_cast<long>(request_.stall_limit->count()));
    }
    if (request_.guard != nullptr && !hop_.proxy) PinAddresses();
  }

  // Pinning stops a name from resolving anew between the vetting and the connection. A kept-alive
  // socket ignores it, so the peer is checked again before anything is sent.
  void PinAddresses() {
    if (!Address::Parse(hop_.url.host)) {
      std::vector<std::string> addresses;
      for (const Address& address : hop_.addresses) {
        const std::string text = address.ToString();
        addresses.push_back(text.contains(':') ? "[" + text + "]" : text);
      }
      pinned_.Add(fmt::format("{}:{}:{}", hop_.url.host, hop_.url.port, Join(addresses, ",")));
      Curl().easy_setopt(curl_, CURLOPT_RESOLVE, pinned_.get());
    }
    Curl().easy_setopt(curl_, CURLOPT_PREREQDATA, this);
    Curl().easy_setopt(
        curl_, CURLOPT_PREREQFUNCTION, +[](void* data, char* peer, char*, int, int) -> int {
          auto& self = *static_cast<Exchange*>(data);
          const auto address = Address::Parse(peer);
          if (address && self.request_.guard->Permits(self.hop_.url, *address)) {
            return CURL_PREREQFUNC_OK;
          }
          self.refusal_ = Fail(ErrorCode::kDenied, "{} ({}) is a private or local address",
                               self.hop_.url.host, peer);
          return CURL_PREREQFUNC_ABORT;
        });
  }

  template <Status (Exchange::*kTake)(std::string_view)>
  static size_t Receive(char* bytes, size_t /*unit*/, size_t count, void* data) {
    auto& self = *static_cast<Exchange*>(data);
    if (self.refusal_) self.refusal_ = (self.*kTake)({bytes, count});
    return self.refusal_ ? count : CURL_WRITEFUNC_ERROR;
  }

  void SetCallbacks() {
    Curl().easy_setopt(curl_, CURLOPT_ERRORBUFFER, detail_.data());
    Curl().easy_setopt(curl_, CURLOPT_HEADERDATA, this);
    Curl().easy_setopt(curl_, CURLOPT_HEADERFUNCTION, &Receive<&Exchange::TakeHeader>);
    Curl().easy_setopt(curl_, CURLOPT_WRITEDATA, this);
    Curl().easy_setopt(curl_, CURLOPT_WRITEFUNCTION, &Receive<&Exchange::TakeBody>);
    Curl().easy_setopt(curl_, CURLOPT_BUFFERSIZE, 128L * 1024);
  }

  Status TakeHeader(std::string_view line) {
    header_bytes_ += line.size();
    if (header_bytes_ > kMaxHeaderBytes) {
      return Fail(ErrorCode::kTooLarge, "{} sent over 256 KiB of headers", hop_.url.host);
    }
    if (line.starts_with("HTTP/")) {
      response_.headers.clear();  // those of a 1xx reply
    } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      response_.headers.push_back(
          {std::string(line.substr(0, colon)), std::string(Trim(line.substr(colon + 1)))});
    }
    return {};
  }

  Status Begin() {
    begun_ = true;
    long status = 0;
    Curl().easy_getinfo(curl_, CURLINFO_RESPONSE_CODE, &status);
    response_.status = static_cast<int>(status);
    curl_off_t length = -1;
    Curl().easy_getinfo(curl_, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    const auto stated = length < 0 ? std::nullopt : std::optional<uint64_t>(length);
    if (request_.method != Method::kHead && stated > Limit()) return TooLarge();
    if (Streams() && request_.sink->begin) return request_.sink->begin(response_, stated);
    return {};
  }

  Status TakeBody(std::string_view bytes) {
    if (!begun_) DISCERN_TRY(Begin());
    body_bytes_ += bytes.size();
    if (body_bytes_ > Limit()) return TooLarge();
    if (Streams()) return request_.sink->write(bytes);
    response_.body += bytes;
    return {};
  }

  [[nodiscard]] bool Streams() const { return request_.sink && response_.ok(); }

  // A download's limit is the size of its file, which says nothing of an error page.
  [[nodiscard]] uint64_t Limit() const {
    return request_.sink && !response_.ok() ? kMiB : request_.max_body_bytes;
  }

  [[nodiscard]] std::unexpected<Error> TooLarge() const {
    const uint64_t limit = Limit();
    return Fail(ErrorCode::kTooLarge, "the reply from {} is larger than the limit of {}",
                hop_.url.host,
                limit % kMiB == 0 ? fmt::format("{} MiB", limit / kMiB) : Plural(limit, "byte"));
  }

  [[nodiscard]] std::unexpected<Error> Explain(CURLcode code) const {
    const std::string& host = hop_.url.host;
    const std::string detail =
        OneLine(detail_[0] != 0 ? detail_.data() : Curl().easy_strerror(code), 160);
    long tunnel_status = 0;
    Curl().easy_getinfo(curl_, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
    if (tunnel_status >= 300) {
      return Fail(ErrorCode::kUnavailable,
                  "the proxy answered {} for {}; check HTTPS_PROXY and NO_PROXY", tunnel_status,
                  host);
    }
    if (hop_.proxy && (code == CURLE_COULDNT_RESOLVE_PROXY || code == CURLE_COULDNT_CONNECT)) {
      return Fail(ErrorCode::kUnavailable,
                  "cannot reach the proxy for {}; check HTTPS_PROXY and NO_PROXY", host);
    }
    switch (code) {
      case CURLE_COULDNT_RESOLVE_HOST:
        return Fail(ErrorCode::kNotFound, "cannot resolve {}; check the name and the network",
                    host);
      case CURLE_COULDNT_CONNECT:
        return Fail(ErrorCode::kUnavailable,
                    "cannot connect to {}; check the address and that the server is up",
                    hop_.url.Origin());
      case CURLE_OPERATION_TIMEDOUT:
        return Fail(ErrorCode::kTimeout, "the request to {} timed out", host);
      case CURLE_PEER_FAILED_VERIFICATION:
        return Fail(ErrorCode::kInvalid,
                    "the certificate of {} is not trusted ({}); for a private authority, set "
                    "SSL_CERT_FILE",
                    host, detail);
      case CURLE_SSL_CACERT_BADFILE:
        return Fail(ErrorCode::kInvalid,
                    "cannot load the trusted certificates; point SSL_CERT_FILE at a PEM bundle");
      case CURLE_SSL_CONNECT_ERROR:
        return Fail(ErrorCode::kUnavailable, "the TLS handshake with {} failed ({})", host, detail);
      case CURLE_BAD_CONTENT_ENCODING:
        return Fail(ErrorCode::kInvalid, "cannot decompress the reply from {}", host);
      case CURLE_GOT_NOTHING:
        return Fail(ErrorCode::kUnavailable, "{} closed the connection without a reply", host);
      case CURLE_PARTIAL_FILE:
      case CURLE_RECV_ERROR:
      case CURLE_HTTP2_STREAM:
        return Fail(ErrorCode::kUnavailable, "the reply from {} was cut off", host);
      default:
        return Fail(ErrorCode::kUnavailable, "the request to {} failed ({})", host, detail);
    }
  }

  const Request& request_;
  const Hop& hop_;
  CURL* curl_;
  StringList headers_;
  StringList pinned_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  Response response_;
  Status refusal_;  // why a callback ended the transfer
  bool begun_ = false;
  size_t header_bytes_ = 0;
  uint64_t body_bytes_ = 0;
};

}  // namespace

Result<Response> Transfer(const Request& request, const Hop& hop, const Deadline& deadline) {
  // Guarded transfers keep their own connections, since pinned addresses stay with a handle.
  auto connection = Connection::Take(hop.url.Origin() + (request.guard ? " guarded" : ""));
  Exchange exchange(request, hop, connection->handle());
  auto response = exchange.Finish(connection->Perform(deadline), deadline);
  if (response)
    Connection::GiveBack(std::move(connection));
  else
    connection.reset();
  return response;
}

}  // namespace discern::net
