#include "engine/services/sift_reply.h"

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "base/utf8.h"
#include "engine/services/documents.h"

namespace discern::engine {
namespace {

using pipeline::Item;

struct RecallIds {
  std::map<const Item*, std::string> of_item;
  std::string of_dropped;  // the list of the dropped results, which gives each one's own id
};

// One id for all dropped results keeps their titles, which would need screening, out of the reply.
Result<RecallIds> KeepWhatWasLeftOut(Call& call, const pipeline::WorkingSet& set) {
  std::vector<const Item*> items;
  for (const Item& item : set.items) {
    if (item.IsCut()) items.push_back(&item);
  }
  for (const Item& item : set.dropped) items.push_back(&item);
  std::vector<const search::Document*> documents;
  documents.reserve(items.size());
  for (const Item* item : items) documents.push_back(&item->document);
  DISCERN_ASSIGN(const std::vector<std::string> ids, KeepOriginals(call, documents));

  RecallIds recall;
  for (size_t i = 0; i < items.size(); ++i) recall.of_item[items[i]] = ids[i];
  if (set.dropped.empty()) return recall;
  search::Document list{.url = "search: " + set.query, .title = "Results left out"};
  for (const Item& item : set.dropped) {
    list.text += fmt::format(
        "- {} <{}> ({}, {} characters, id {})\n", ReplaceAll(item.document.title, "\n", " "),
        item.document.url, item.reason, CountCodePoints(item.document.text), recall.of_item[&item]);
  }
  const search::Document* only = &list;
  DISCERN_ASSIGN(const std::vector<std::string> list_id, KeepOriginals(call, {&only, 1}));
  recall.of_dropped = list_id.front();
  return recall;
}

std::string Render(size_t number, const Item& item, std::string_view id) {
  const pipeline::Screened& shown = *item.screened;
  std::string text =
      fmt::format("[{}] {}\n", number, shown.title.empty() ? shown.url : shown.title);
  if (!shown.title.empty() && !shown.url.empty() && shown.title != shown.url)
    text += shown.url + '\n';
  if (item.document.published)
    text += fmt::format("Published: {}\n", FormatDay(*item.document.published));
  if (!shown.notice.empty()) text += shown.notice + '\n';
  text += fmt::format("\n{}\n", shown.text);
  if (!item.IsCut()) return text;
  text += fmt::format("\n(Left out: {} of {} characters", item.OmittedSize(),
                      CountCodePoints(item.document.text));
  if (!shown.omitted_sections.empty()) text += ", with the sections " + shown.omitted_sections;
  return text + (id.empty() ? ".)\n" : fmt::format(". Recall id {}.)\n", id));
}

std::string DescribeDropped(const std::vector<Item>& dropped, std::string_view id) {
  size_t size = 0;
  for (const Item& item : dropped) size += CountCodePoints(item.document.text);
  return fmt::format("(Left out: {}, {} characters: {}.{})\n", Plural(dropped.size(), "result"),
                     size, pipeline::CountReasons(dropped),
                     id.empty() ? "" : fmt::format(" Recall id {} lists them.", id));
}

}  // namespace

JsonObject SiftReply(Call& call, const pipeline::WorkingSet& set) {
  std::vector<std::string> notes = set.notes;
  auto kept = KeepWhatWasLeftOut(call, set);
  if (!kept) {
    call.notify(kept.error().message);
    notes.emplace_back("What was left out could not be stored, so it cannot be recalled.");
  }
  RecallIds recall = std::move(kept).value_or(RecallIds());
  if (std::ranges::any_of(set.items,
                          [](const Item& item) { return !item.score.judged && item.IsCut(); })) {
    notes.emplace_back(
        "Some text gave no usable signal for this question, so it is passed on unranked, within "
        "the budget.");
  } else if (std::ranges::any_of(set.items, [](const Item& item) { return !item.score.judged; })) {
    notes.emplace_back(
        "Some text gave no usable signal for this question, so it is passed on whole.");
  }
  if (set.items.empty() && set.dropped.empty()) notes.emplace_back("No results.");

  std::vector<std::string> parts;
  if (!notes.empty()) parts.push_back(Join(notes, "\n") + '\n');
  JsonArray results;
  for (const Item& item : set.items) {
    const std::string& id = recall.of_item[&item];
    parts.push_back(Render(results.size() + 1, item, id));
    JsonObject result = ToWire(
        {item.screened->url, item.screened->title, item.screened->text, item.document.published});
    if (!id.empty()) result["id"] = id;
    if (item.fallback) result["fallback"] = true;
    results.push_back(std::move(result));
  }
  if (!set.dropped.empty()) parts.push_back(DescribeDropped(set.dropped, recall.of_dropped));

  JsonObject reply{
      {"results", std::move(results)}, {"text", Join(parts, "\n")}, {"notes", ToJsonArray(notes)}};
  if (!recall.of_dropped.empty()) reply["leftOutId"] = recall.of_dropped;
  return reply;
}

}  // namespace discern::engine
