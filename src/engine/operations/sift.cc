#include "engine/services/sift.h"

#include <algorithm>

#include "base/strings.h"
#include "engine/operation.h"
#include "engine/services/documents.h"

namespace discern::engine {
namespace {

pipeline::WorkingSet SetOf(const JsonObject& request) {
  pipeline::WorkingSet set{.query = std::string(GetString(request, "query").value_or(""))};
  set.Add(ReadResults(request));
  const auto unreadable = std::ranges::count_if(set.items, [&](const pipeline::Item& item) {
    const JsonObject& given = GetArray(request, "results")[item.index].as_object();
    return !item.document.published && !GetString(given, "published").value_or("").empty();
  });
  if (unreadable > 0) {
    set.notes.push_back(fmt::format(
        "Left undated: {} whose `published` is ambiguous or no date; write it as YYYY-MM-DD.",
        Plural(unreadable, "result")));
  }
  return set;
}

Result<JsonObject> SiftResults(Call& call, const JsonObject& request) {
  return Sift(call, SetOf(request), {.budget = GetInteger(request, "budget")});
}

Result<JsonObject> DedupeResults(Call& call, const JsonObject& request) {
  pipeline::WorkingSet set = SetOf(request);
  Dedupe(call, set);
  JsonArray results;
  for (const pipeline::Item& item : set.items)
    results.push_back(GetArray(request, "results")[item.index]);
  DISCERN_ASSIGN(JsonObject trace, RecordTrace(call, set));
  return JsonObject{{"results", std::move(results)}, {"trace", std::move(trace)}};
}

std::string SchemaWithResults(std::string_view required, std::string_view properties) {
  return fmt::format(
      R"({{"type": "object", "additionalProperties": false, "required": [{}],
          "properties": {{{}, "results": {}}}}})",
      required, properties, kResultsSchema);
}

const std::string kSiftSchema = SchemaWithResults(R"("query", "results")", R"(
    "query": {"type": "string", "minLength": 1, "maxLength": 20000},
    "budget": {"type": "integer", "minimum": 0, "maximum": 1e9, "description": "The most characters to return"})");
const std::string kDedupeSchema =
    SchemaWithResults(R"("results")", R"("query": {"type": "string", "maxLength": 20000})");

const Registered<Operation> kSift({
    .name = "sift",
    .description = "Cut search results or pages to the passages that answer a question.",
    .schema = kSiftSchema,
    .handler = SiftResults,
});

const Registered<Operation> kDedupe({
    .name = "dedupe",
    .description = "Drop the copies from a list of results. The text is not screened.",
    .schema = kDedupeSchema,
    .handler = DedupeResults,
});

}  // namespace
}  // namespace discern::engine
