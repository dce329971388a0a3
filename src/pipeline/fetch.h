#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/deadline.h"
#include "base/files.h"
#include "net/guard.h"
#include "pipeline/working_set.h"
#include "search/provider.h"

// Loads pages and files. A source with nothing to read is an error that says why: a bot check, a
// script shell, a binary file, an HTTP status. Nothing is cached, and nothing is screened yet.
namespace discern::pipeline {

enum class Rendition : std::uint8_t {
  kAuto,    // the server's Markdown if it offers some, else kMain
  kDirect,  // kAuto, but a loopback page is being debugged: kRaw, whatever its status
  kMain,    // our conversion of the main content
  kPage,    // our conversion of all that a reader sees
  kRaw,     // the source as it is
};

struct FetchOptions {
  net::AddressGuard guard;
  Rendition rendition = Rendition::kAuto;
  Milliseconds timeout{};  // for one page, with its redirects
  size_t max_bytes = 0;
  std::string user_agent;
  // Asked before each redirect, and before each page of a search; an error stops that page.
  std::function<Status(const net::Url&)> before_following;
};

struct Loaded {
  search::Document document;  // its `url` is the one after redirects
  std::string remark;         // our own words, such as the HTTP status of a local page
};

Result<Loaded> FetchUrl(const std::string& url, const FetchOptions& options,
                        const Deadline& deadline);

// `name` is a path, or empty for standard input.
Result<Loaded> LoadBytes(std::string_view bytes, const std::string& name, Rendition rendition,
                         const Deadline& deadline);

// The fetch stage: replaces the text of the first `count` web results with their whole pages,
// concurrently. A page that fails keeps its search text, and its evidence says why.
void FetchResults(WorkingSet& set, size_t count, const FetchOptions& options,
                  const Deadline& deadline);

}  // namespace discern::pipeline
