#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "net/api_key.h"
#include "search/provider.h"
#include "secrets/scrubber.h"

namespace discern::search {

inline constexpr std::string_view kLangSearchEndpoint = "https://api.langsearch.com/v1/web-search";

// Queries are scrubbed before they are sent.
std::unique_ptr<Provider> MakeLangSearch(std::string endpoint, net::ApiKey key,
                                         secrets::Scrubber scrubber);

}  // namespace discern::search
