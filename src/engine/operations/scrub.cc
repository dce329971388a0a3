#include <algorithm>

#include "base/utf8.h"
#include "engine/operation.h"
#include "engine/services/secrets.h"
#include "secrets/placeholder.h"

namespace discern::engine {
namespace {

JsonArray Describe(const secrets::Scrubber& scrubber, std::string_view text,
                   const std::vector<secrets::Finding>& findings) {
  JsonArray described;
  size_t counted = 0;
  size_t start = 0;
  int64_t line = 1;
  for (const secrets::Finding& finding : findings) {
    const std::string_view gap = text.substr(counted, finding.begin - counted);
    start += CountCodePoints(gap);
    line += std::ranges::count(gap, '\n');
    counted = finding.begin;
    const std::string_view value = finding.In(text);
    described.push_back(JsonObject{
        {"kind", finding.kind},
        {"rule", finding.rule},
        {"line", line},
        {"start", start},
        {"end", start + CountCodePoints(value)},
        {"placeholder", secrets::FormatPlaceholder(finding.kind, scrubber.IdOf(value).view())}});
  }
  return described;
}

Result<JsonObject> Scrub(Call& call, const JsonObject& request) {
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  const std::string_view text = *GetString(request, "text");
  const std::vector<secrets::Finding> findings = scrubber.WithRepeats(text, scrubber.Detect(text));
  JsonObject reply;
  reply["text"] = scrubber.Replace(text, findings);
  reply["findings"] = Describe(scrubber, text, findings);
  return reply;
}

const Registered<Operation> kScrub({
    .name = "scrub",
    .description = "Replace the secrets in a text with stable placeholders.",
    .schema = R"({
      "type": "object",
      "additionalProperties": false,
      "required": ["text"],
      "properties": {"text": {"type": "string"}}
    })",
    .offered = kCli | kRpc | kHttp | kHook,
    .handler = Scrub,
});

}  // namespace
}  // namespace discern::engine
