#include "engine/services/reading.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "base/utf8.h"
#include "base/version.h"
#include "engine/conversation.h"

namespace discern::engine {
namespace {

using pipeline::FetchOptions;
using pipeline::Loaded;

// "example.com/a" and "localhost:3000" as people type them. Few endings count, since many
// top-level domains (.md, .py, .sh) are also file extensions.
std::optional<std::string> WithScheme(const std::string& text) {
  const auto url = net::ParseUrl("http://" + text);
  if (!url || !url->user_info.empty() || !ToLower(text).starts_with(url->host)) return std::nullopt;
  if (url->IsLoopback()) return "http://" + text;
  constexpr std::array kEndings = {".com", ".org", ".net", ".io", ".dev", ".edu", ".gov"};
  const bool is_site =
      url->host.starts_with("www.") ||
      std::ranges::any_of(kEndings, [&](auto end) { return url->host.ends_with(end); });
  return is_site ? std::optional("https://" + text) : std::nullopt;
}

Result<Source> UrlSource(const Call& call, std::string url) {
  DISCERN_TRY(net::ParseUrl(url));
  const bool typed = call.via == kCli || UserNamed(call, url);
  return Source{Source::Kind::kUrl, std::move(url), typed};
}

Result<FetchOptions> FetchOptionsOf(const Call& call, std::string_view timeout_key) {
  const JsonObject& settings = call.config().Section("read");
  FetchOptions options{
      .guard = net::AddressGuard("read.allow"),
      .timeout = Milliseconds(GetInteger(settings, timeout_key).value_or(0)),
      .max_bytes = static_cast<size_t>(GetInteger(settings, "maxBytes").value_or(0)),
      .user_agent = fmt::format("Mozilla/5.0 (compatible; discern/{})", Version())};
  if (const auto agent = GetString(settings, "userAgent")) options.user_agent = *agent;
  DISCERN_TRY(options.guard.Allow(GetStrings(settings, "allow")));
  // The host's own deny rules cover every address that the agent did not name itself.
  options.before_following = [&call, limit = options.timeout](const net::Url& url) -> Status {
    if (call.ask_host)
      DISCERN_TRY(call.ask_host("redirect", {{"url", url.text}}, call.deadline.Within(limit)));
    return {};
  };
  return options;
}

Result<Loaded> LoadUrl(Call& call, const std::string& address, pipeline::Rendition rendition) {
  DISCERN_ASSIGN(const net::Url url, net::ParseUrl(address));
  DISCERN_ASSIGN(FetchOptions options, FetchOptionsOf(call, "timeoutMs"));
  options.rendition = rendition;
  if (call.via == kCli) options.guard.AllowOrigin(url);

  bool redirected = false;
  options.before_following = [&redirected, ask = options.before_following](const net::Url& next) {
    redirected = true;
    return ask(next);
  };
  auto loaded = pipeline::FetchUrl(address, options, call.deadline);
  const bool is_private = !loaded && loaded.error().code == ErrorCode::kDenied && !redirected;
  if (!is_private || !AllowPrivateOrigin(call, address)) return loaded;
  options.guard.AllowOrigin(url);
  return pipeline::FetchUrl(address, options, call.deadline);
}

}  // namespace

Result<Source> ResolveSource(const Call& call, std::string_view text) {
  std::string name(Trim(text));
  if (name.empty()) return Fail(ErrorCode::kInvalid, "`source` must be a URL or a path");
  if (call.via == kCli && name == kStandardInputName) return Source{Source::Kind::kStandardInput};
  constexpr std::string_view kFileScheme = "file://";
  if (name.starts_with(kFileScheme)) {
    name.erase(0, kFileScheme.size());
  } else if (name.contains("://")) {
    return UrlSource(call, std::move(name));
  }

  const std::optional<std::string> url = WithScheme(name);
  if (call.via == kMcp || call.via == kHttp) {
    if (url) return UrlSource(call, *url);
    return Fail(ErrorCode::kDenied, "this interface reads only http and https URLs, not files");
  }
  DISCERN_ASSIGN(const Path path, call.ResolvePath(name));
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  if (url && !exists(status)) return UrlSource(call, *url);
  // Reading a pipe or a device could hold a server's thread for ever.
  if (call.via != kCli && is_other(status)) {
    return Fail(ErrorCode::kInvalid, "{} is not a regular file", OneLine(name));
  }
  return Source{Source::Kind::kFile, path.native()};
}

Result<Loaded> LoadSource(Call& call, const Source& source, pipeline::Rendition rendition) {
  if (source.kind == Source::Kind::kUrl) return LoadUrl(call, source.address, rendition);
  const auto limit =
      static_cast<size_t>(GetInteger(call.config().Section("read"), "maxBytes").value_or(0));
  DISCERN_ASSIGN(const std::string bytes, source.kind == Source::Kind::kFile
                                              ? ReadFile(source.address, limit)
                                              : ReadStandardInput(limit));
  return pipeline::LoadBytes(bytes, source.address, rendition, call.deadline);
}

bool IsStillNamed(const Source& source, std::string_view final_url) {
  const auto typed = net::ParseUrl(source.address);
  const auto reached = net::ParseUrl(final_url);
  return source.named_by_user && typed && reached &&
         (net::IsUnderDomain(reached->host, typed->host) || typed->host == "www." + reached->host);
}

Status ReadInFull(Call& call, pipeline::WorkingSet& set) {
  DISCERN_ASSIGN(const FetchOptions options, FetchOptionsOf(call, "deepTimeoutMs"));
  const auto count = GetInteger(call.config().Section("read"), "deepResults").value_or(0);
  pipeline::FetchResults(set, static_cast<size_t>(count), options, call.deadline);
  return call.deadline.Cancelled() ? call.deadline.Check("reading the results") : Status();
}

}  // namespace discern::engine
