#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/dates.h"
#include "base/deadline.h"
#include "search/freshness.h"

namespace discern::search {

// A search result or a page.
struct Document {
  std::string url;
  std::string title;
  std::string text;  // Markdown or plain text, valid UTF-8
  std::optional<Day> published;
};

struct Request {
  std::string query;
  size_t count = 8;
  Freshness freshness;
  std::vector<std::string> include_domains;
  std::vector<std::string> exclude_domains;
  // Code points of each page's text to ask a service for; nothing asks for snippets.
  std::optional<size_t> text_limit;
  // Gets a sentence for the reply when part of the source could not be searched.
  std::function<void(std::string)> note = [](const std::string& /*sentence*/) {};
};

// A source of search results. Safe to call from several threads.
class Provider {
 public:
  virtual ~Provider() = default;

  [[nodiscard]] virtual std::string_view Name() const = 0;

  // At most `request.count` documents, best first. An empty list means that nothing matched; any
  // fault is an error that names the provider.
  [[nodiscard]] virtual Result<std::vector<Document>> Search(const Request& request,
                                                             const Deadline& deadline) = 0;
};

}  // namespace discern::search
