#include "engine/services/search.h"

#include "base/strings.h"
#include "engine/operation.h"
#include "engine/services/reading.h"
#include "engine/services/sift.h"

namespace discern::engine {
namespace {

Result<JsonObject> SearchAndSift(Call& call, const JsonObject& request) {
  pipeline::WorkingSet set{.query = std::string(Trim(*GetString(request, "query")))};
  if (set.query.empty()) return Fail(ErrorCode::kInvalid, "`query` must not be empty");
  DISCERN_TRY(Search(call, request, set));
  const bool deep_by_default = GetBool(call.config().Section("search"), "deep") == true;
  if (GetBool(request, "deep").value_or(deep_by_default)) DISCERN_TRY(ReadInFull(call, set));
  return Sift(call, std::move(set), {.budget = GetInteger(request, "budget")});
}

const Registered<Operation> kSearch({
    .name = "search",
    .description = "Search, and return only the passages that answer.",
    .schema = R"({"type": "object", "additionalProperties": false, "required": ["query"],
      "properties": {
        "query": {"type": "string", "minLength": 1, "maxLength": 20000},
        "count": {"type": "integer", "minimum": 1, "maximum": 50, "description": "Results to consider"},
        "freshness": {"type": "string", "maxLength": 100, "description":
          "noLimit for reference; oneDay or oneWeek for news and prices; oneMonth, oneYear; or YYYY-MM-DD..YYYY-MM-DD"},
        "includeDomains": {"type": "array", "maxItems": 100, "items": {"type": "string"}},
        "excludeDomains": {"type": "array", "maxItems": 100, "items": {"type": "string"}},
        "deep": {"type": "boolean", "description": "Read the top results in full first"},
        "budget": {"type": "integer", "minimum": 0, "maximum": 1e9, "description": "The most characters to return"}}})",
    .handler = SearchAndSift,
});

}  // namespace
}  // namespace discern::engine
