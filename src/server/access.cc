#include "server/access.h"

#include <algorithm>

#include "base/hash.h"
#include "base/strings.h"
#include "engine/config.h"
#include "net/address.h"
#include "net/api_key.h"

namespace discern::server {
namespace {

constexpr size_t kLeastTokenLength = 8;
constexpr size_t kTokenBytes = 24;

}  // namespace

std::optional<Reply> Access::Refusal(const Request& request) const {
  const std::string authority(request.header("host").value_or(""));
  const auto own = net::ParseUrl("http://" + authority);
  if (!own || !(own->host == "localhost" || net::Address::Parse(own->host) ||
                std::ranges::count(host_names, own->host) > 0)) {
    return ErrorReply({ErrorCode::kDenied,
                       "the Host header names another server; add the name with --allow-host"});
  }
  if (const auto origin = request.header("origin");
      origin && !EqualsIgnoringCase(*origin, "http://" + authority)) {
    return ErrorReply({ErrorCode::kDenied, "requests from pages of another origin are refused"});
  }

  constexpr std::string_view kScheme = "Bearer ";
  const std::string_view given = request.header("authorization").value_or("");
  // Digests are compared, so that the time taken says nothing of the token.
  if (EqualsIgnoringCase(given.substr(0, kScheme.size()), kScheme) &&
      Sha256(Trim(given.substr(kScheme.size()))) == Sha256(token)) {
    return std::nullopt;
  }
  Reply reply = ErrorReply(
      {ErrorCode::kDenied, "send the server's token as \"Authorization: Bearer TOKEN\""}, 401);
  reply.headers = {{"WWW-Authenticate", "Bearer"}};
  return reply;
}

Result<Token> FindToken(const std::string& file) {
  const Path own_file = engine::StateFolder() / "serve.token";
  net::KeySources sources{.default_key_file = file.empty() ? own_file.native() : file};
  if (file.empty()) sources.variables = {"DISCERN_TOKEN"};
  DISCERN_ASSIGN(const auto found, net::FindApiKey(sources));
  if (found && found->value.size() < kLeastTokenLength) {
    return Fail(ErrorCode::kInvalid,
                "the token in {} is too easy to guess; use {} characters or more", found->source,
                kLeastTokenLength);
  }
  if (found) return Token{found->value, found->source};
  if (!file.empty()) return Fail(ErrorCode::kNotFound, "the token file {} does not exist", file);
  Token made{ToHex(RandomBytes(kTokenBytes)), own_file};
  DISCERN_TRY(ReplaceFile(own_file, made.value + "\n"));
  return made;
}

}  // namespace discern::server
