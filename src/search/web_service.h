#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/json.h"
#include "net/api_key.h"
#include "net/http.h"
#include "search/provider.h"
#include "secrets/scrubber.h"

namespace discern::search {

// What is particular to one web search API. web_services.cc has one entry for each.
struct WebService {
  std::string_view id;  // in the settings
  std::string_view name;
  std::string_view endpoint;  // empty when users host it themselves
  std::string_view key_variable;
  std::string_view key_file;
  bool needs_key = true;
  std::string_view when_refused;  // the remedy for a 401 or 403

  // What it cannot be trusted to filter by; discern then does so, on its results.
  bool lacks_domains = false;
  bool lacks_dates = false;

  net::Method method = net::Method::kPost;
  // The JSON body of a POST, or the parameters of a GET.
  JsonObject (*ask)(const Request& request) = nullptr;
  std::vector<net::Header> (*authorize)(const std::optional<net::ApiKey>& key) = nullptr;
  // Nothing if the reply is not a real list of results, which must not pass for an empty one.
  std::optional<std::vector<Document>> (*read)(const JsonObject& reply) = nullptr;
};

std::span<const WebService> WebServices();

// Scrubs queries, and tries once more after a passing fault.
std::unique_ptr<Provider> MakeWebProvider(const WebService& service, std::string endpoint,
                                          std::optional<net::ApiKey> key,
                                          secrets::Scrubber scrubber);

// The first of `keys` that holds text.
std::string_view FirstText(const JsonObject& object, std::initializer_list<std::string_view> keys);

}  // namespace discern::search
