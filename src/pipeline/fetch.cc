#include "pipeline/fetch.h"

#include "base/parallel.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "extract/document.h"
#include "net/http.h"

namespace discern::pipeline {
namespace {

using extract::Outcome;
using extract::Scope;

constexpr int kMostRefreshes = 3;

bool IsDebugged(const net::Url& url, Rendition rendition) {
  return rendition == Rendition::kDirect && url.IsLoopback();
}

Scope ScopeOf(Rendition rendition) {
  if (rendition == Rendition::kRaw) return Scope::kRaw;
  return rendition == Rendition::kPage ? Scope::kWholePage : Scope::kMainContent;
}

Result<Loaded> ToLoaded(extract::Document document, std::string url, std::string_view label) {
  if (document.outcome == Outcome::kContent) {
    return Loaded{{std::move(url), std::move(document.title), std::move(document.markdown),
                   ParseDay(document.published)}};
  }
  ErrorCode code = ErrorCode::kUnavailable;
  if (document.outcome == Outcome::kBinary) code = ErrorCode::kInvalid;
  if (document.outcome == Outcome::kEmpty) code = ErrorCode::kNotFound;
  if (document.outcome == Outcome::kTooComplex) code = ErrorCode::kTooLarge;
  return Fail(code, "cannot read {}: {}", OneLine(label), document.problem);
}

Result<net::Response> Get(const net::Url& url, const std::string& typed,
                          const FetchOptions& options, const Deadline& deadline) {
  const bool takes_markdown =
      options.rendition <= Rendition::kDirect && !IsDebugged(url, options.rendition);
  return net::Send(
      {.url = typed,
       .headers = {{"Accept", takes_markdown ? "text/markdown, text/html;q=0.9, */*;q=0.8"
                                             : "text/html, */*;q=0.8"},
                   {"User-Agent", options.user_agent}},
       .max_body_bytes = options.max_bytes,
       .guard = &options.guard,
       .before_redirect = options.before_following},
      deadline);
}

// The reason phrase and the body are the server's words, so the message has only the number.
std::unexpected<Error> StatusError(const net::Response& response) {
  const int status = response.status;
  const std::string& host = response.url.host;
  if (status == 404 || status == 410) {
    return Fail(ErrorCode::kNotFound, "{} has no such page (HTTP {}); check the URL", host, status);
  }
  if (status == 429) {
    return Fail(ErrorCode::kQuota, "{} limits the rate of requests (HTTP 429); try later", host);
  }
  if (status == 401 || status == 403) {
    return Fail(ErrorCode::kUnavailable, "{} refuses the request (HTTP {}); it may need a login",
                host, status);
  }
  return Fail(ErrorCode::kUnavailable, "{} answers with HTTP {}", host, status);
}

Loaded AsServed(const net::Response& response, extract::Document document) {
  std::string remark = fmt::format("HTTP {}, as served.", response.status);
  if (document.outcome != Outcome::kContent)
    remark += fmt::format(" No text: {}.", document.problem);
  return {{.url = response.url.text, .text = std::move(document.markdown)}, std::move(remark)};
}

}  // namespace

Result<Loaded> FetchUrl(const std::string& url, const FetchOptions& options,
                        const Deadline& deadline) {
  const Deadline limit = deadline.Within(options.timeout);
  std::string address = url;
  for (int refreshes = 0;; ++refreshes) {
    DISCERN_ASSIGN(const net::Url parsed, net::ParseUrl(address));
    if (refreshes > kMostRefreshes) {
      return Fail(ErrorCode::kInvalid, "{} redirects in a loop", parsed.host);
    }
    if (refreshes > 0 && options.before_following) DISCERN_TRY(options.before_following(parsed));
    DISCERN_ASSIGN(const net::Response response, Get(parsed, address, options, limit));

    const bool debugged = IsDebugged(response.url, options.rendition);
    const extract::Source source{response.body, response.header("content-type").value_or(""),
                                 response.url.text};
    DISCERN_ASSIGN(
        extract::Document document,
        ReadDocument(source, limit, debugged ? Scope::kRaw : ScopeOf(options.rendition)));
    if (debugged || (response.url.IsLoopback() && options.rendition == Rendition::kRaw)) {
      return AsServed(response, std::move(document));
    }
    if (document.outcome != Outcome::kBlocked && !response.ok()) return StatusError(response);
    if (document.moved_to.empty() || document.outcome == Outcome::kBlocked) {
      return ToLoaded(std::move(document), response.url.text, response.url.host);
    }
    address = std::move(document.moved_to);
  }
}

Result<Loaded> LoadBytes(std::string_view bytes, const std::string& name, Rendition rendition,
                         const Deadline& deadline) {
  DISCERN_ASSIGN(extract::Document document, extract::ReadDocument({.bytes = bytes, .name = name},
                                                                   deadline, ScopeOf(rendition)));
  const std::string label = name.empty() ? "standard input" : ToValidUtf8(name);
  return ToLoaded(std::move(document), label, label);
}

void FetchResults(WorkingSet& set, size_t count, const FetchOptions& options,
                  const Deadline& deadline) {
  StageRecord stage(set, "fetch");
  std::vector<std::pair<Item*, net::Url>> targets;
  for (Item& item : set.items) {
    auto url = net::ParseUrl(item.document.url);
    if (url && targets.size() < count) targets.emplace_back(&item, *std::move(url));
  }
  std::vector<Result<Loaded>> pages(targets.size());
  ParallelFor(targets.size(), targets.size(), [&](size_t i) {
    const net::Url& url = targets[i].second;
    const Status allowed = options.before_following ? options.before_following(url) : Status();
    pages[i] = allowed ? FetchUrl(url.text, options, deadline) : std::unexpected(allowed.error());
  });

  size_t failed = 0;
  for (size_t i = 0; i < pages.size(); ++i) {
    Item& item = *targets[i].first;
    if (!pages[i]) {
      ++failed;
      item.evidence["fetch"] = pages[i].error().message;
      continue;
    }
    search::Document& page = pages[i]->document;
    // A login wall can be shorter than what the search engine saw behind it.
    const bool is_fuller = page.text.size() >= item.document.text.size();
    item.evidence["fetch"] =
        is_fuller ? "read in full" : "the page is shorter than its search text";
    if (is_fuller) item.document.text = std::move(page.text);
    if (item.document.title.empty()) item.document.title = std::move(page.title);
    if (!item.document.published) item.document.published = page.published;
  }
  stage->note = fmt::format("{} read, {} failed", Plural(pages.size() - failed, "page"), failed);
  if (failed > 0) {
    set.notes.push_back(
        fmt::format("{} of {} could not be read in full; the search text stands in.", failed,
                    Plural(pages.size(), "page")));
  }
}

}  // namespace discern::pipeline
