#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/call.h"
#include "search/provider.h"

namespace discern::engine {

inline constexpr std::string_view kResultsSchema = R"({
  "type": "array", "maxItems": 200, "description": "Search results or pages",
  "items": {"type": "object", "required": ["text"], "properties": {
    "url": {"type": "string", "maxLength": 8192}, "title": {"type": "string", "maxLength": 8192},
    "text": {"type": ["string", "null"]},
    "published": {"type": ["string", "integer"], "description": "ISO 8601, or milliseconds since 1970"}}}})";

// The `results` of a request that fits kResultsSchema. A date that cannot be read means undated.
std::vector<search::Document> ReadResults(const JsonObject& request);
// {url, title, text, published?}
JsonObject ToWire(const search::Document& document);

// Stores documents, scrubbed, for `recall`, and returns their ids.
Result<std::vector<std::string>> KeepOriginals(Call& call,
                                               std::span<const search::Document* const> documents);

}  // namespace discern::engine
