#include "engine/services/documents.h"

#include "engine/services/secrets.h"
#include "engine/services/store.h"

namespace discern::engine {

std::vector<search::Document> ReadResults(const JsonObject& request) {
  constexpr int64_t kYear10000 = 253'402'300'800'000;
  std::vector<search::Document> documents;
  for (const Json& entry : GetArray(request, "results")) {
    const auto text = [&](std::string_view key) {
      return std::string(GetString(entry.as_object(), key).value_or(""));
    };
    const int64_t time_ms = GetInteger(entry.as_object(), "published").value_or(0);
    documents.push_back(
        {text("url"), text("title"), text("text"),
         time_ms > 0 && time_ms < kYear10000 ? DayOf(time_ms) : ParseDay(text("published"))});
  }
  return documents;
}

JsonObject ToWire(const search::Document& document) {
  JsonObject result{{"url", document.url}, {"title", document.title}, {"text", document.text}};
  if (document.published) result["published"] = FormatDay(*document.published);
  return result;
}

Result<std::vector<std::string>> KeepOriginals(Call& call,
                                               std::span<const search::Document* const> documents) {
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  std::vector<store::Original> originals;
  std::vector<std::string> ids;
  for (const search::Document* document : documents) {
    originals.push_back(
        {.source = scrubber.Scrub(document->url),
         .title = scrubber.Scrub(document->title),
         .published = scrubber.Scrub(document->published ? FormatDay(*document->published) : ""),
         .text = scrubber.Scrub(document->text)});
    ids.push_back(store::Originals::IdOf(originals.back()).str());
  }
  if (!originals.empty()) DISCERN_TRY(OriginalsOf(call.engine).Put(originals, call.session));
  return ids;
}

}  // namespace discern::engine
