#include "pipeline/snapshot.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/json_schema.h"
#include "base/utf8.h"

namespace discern::pipeline {
namespace {

// A passage is an array with these members, since a run holds tens of thousands.
enum PassageField : uint8_t { kBegin, kEnd, kState, kRelevance, kRank, kLexical };
enum PassageState : uint8_t { kCut, kKept, kRemoved };

constexpr double kNoRank = -1e9;  // JSON has no infinity

double StoredRank(double rank) { return std::isfinite(rank) ? Rounded(rank, 6) : kNoRank; }
double LiveRank(double rank) {
  return rank <= kNoRank ? -std::numeric_limits<double>::infinity() : rank;
}

JsonArray DescribePassages(const Item& item) {
  const bool lost_some =
      item.screened &&
      std::ranges::any_of(GetArray(item.evidence, "findings"), [](const Json& finding) {
        return GetString(finding.as_object(), "verdict") == "unsafe";
      });
  JsonArray described;
  for (size_t i = 0; i < item.score.passages.size(); ++i) {
    const text::Span span = item.passages[i].span;
    const judge::PassageScore& score = item.score.passages[i];
    PassageState state = item.kept.empty() || item.kept[i] ? kKept : kCut;
    if (state == kKept && lost_some && !item.screened->text.contains(span.Of(item.document.text))) {
      state = kRemoved;
    }
    described.emplace_back(
        JsonArray{span.begin, span.end, static_cast<int>(state),
                  item.passages[i].IsContent() ? Rounded(score.relevance, 4) : -1,
                  StoredRank(score.rank), Rounded(score.lexical)});
  }
  return described;
}

JsonObject Describe(const Item& item, JsonArray& texts) {
  const std::string output = item.screened ? item.screened->text : item.KeptText();
  JsonObject described{{"index", item.index},
                       {"url", item.document.url},
                       {"title", item.document.title},
                       {"text", Intern(texts, item.document.text)},
                       {"output", Intern(texts, output)},
                       {"chars", CountCodePoints(output)},
                       {"reason", item.reason},
                       {"fallback", item.fallback},
                       {"trimmed", !item.kept.empty()},
                       {"screened", item.screened.has_value()},
                       {"evidence", item.evidence},
                       {"passages", DescribePassages(item)}};
  if (item.document.published) described["published"] = FormatDay(*item.document.published);
  if (!item.passages.empty() && item.score.judged) {
    described["relevance"] = Rounded(item.score.relevance, 4);
    described["rank"] = StoredRank(item.score.rank);
  }
  return described;
}

const JsonObject& SnapshotSchema() {
  static const JsonObject schema = *ParseJsonObject(R"({
    "type": "object", "required": ["query", "judge", "minRelevance", "minPassage", "items"],
    "properties": {
      "query": {"type": "string"}, "judge": {"type": "string"},
      "minRelevance": {"type": "number"}, "minPassage": {"type": "number"},
      "items": {"type": "array", "maxItems": 2000, "items": {"type": "object",
        "required": ["index", "url", "title", "text", "output", "chars", "reason", "evidence", "passages"],
        "properties": {
          "index": {"type": "integer", "minimum": 0}, "chars": {"type": "integer", "minimum": 0},
          "url": {"type": "string"}, "title": {"type": "string"}, "reason": {"type": "string"},
          "text": {"type": "integer", "minimum": 0}, "output": {"type": "integer", "minimum": 0},
          "relevance": {"type": "number"}, "published": {"type": "string"},
          "evidence": {"type": "object", "properties": {
            "findings": {"type": "array", "items": {"type": "object"}},
            "wouldKeep": {"type": "array"}, "searchText": {"type": "integer"}}},
          "passages": {"type": "array", "items": {
            "type": "array", "minItems": 6, "maxItems": 6, "items": {"type": "number"}}}}}}}})");
  return schema;
}

// Returns whether the recorded passages are still those of the text.
bool RestorePassages(const JsonObject& described, Item& item) {
  const JsonArray& passages = GetArray(described, "passages");
  item.passages = text::SplitPassages(item.document.text);
  if (item.passages.size() != passages.size()) return false;
  for (const Json& passage : passages) {
    const auto field = [&](PassageField name) { return *AsNumber(passage.at(name)); };
    item.score.passages.push_back(
        {LiveRank(field(kRank)), std::max(field(kRelevance), 0.0), field(kLexical)});
    if (GetBool(described, "trimmed") == true) item.kept.push_back(field(kState) > 0);
  }
  item.score.judged = described.contains("relevance");
  item.score.relevance = GetNumber(described, "relevance").value_or(0);
  item.score.rank = LiveRank(GetNumber(described, "rank").value_or(0));
  return true;
}

}  // namespace

size_t Intern(JsonArray& texts, std::string_view text) {
  for (size_t i = 0; i < texts.size(); ++i) {
    if (texts[i].get_string() == text) return i;
  }
  texts.emplace_back(text);
  return texts.size() - 1;
}

JsonObject Snapshot(const WorkingSet& set, JsonArray& texts) {
  JsonArray items;
  for (const auto* part : {&set.items, &set.dropped}) {
    for (const Item& item : *part) items.emplace_back(Describe(item, texts));
  }
  JsonObject snapshot{{"query", set.query},
                      {"judge", set.scoring.judge},
                      {"minRelevance", set.scoring.min_relevance},
                      {"minPassage", set.scoring.min_passage}};
  snapshot["items"] = std::move(items);
  return snapshot;
}

Result<WorkingSet> Restore(const JsonObject& snapshot, const JsonArray& texts) {
  DISCERN_TRY(CheckSchema(snapshot, SnapshotSchema(), "set"));
  WorkingSet set{
      .query = std::string(*GetString(snapshot, "query")),
      .scoring = {std::string(*GetString(snapshot, "judge")), *GetNumber(snapshot, "minRelevance"),
                  *GetNumber(snapshot, "minPassage")}};
  bool ranked = !set.scoring.judge.empty();
  for (const Json& each : GetArray(snapshot, "items")) {
    const JsonObject& described = each.get_object();
    const auto field = [&](std::string_view key) {
      return std::string(GetString(described, key).value_or(""));
    };
    const Json* text = texts.if_contains(GetInteger(described, "text").value_or(-1));
    const Json* output = texts.if_contains(GetInteger(described, "output").value_or(-1));
    if (text == nullptr || output == nullptr) {
      return Fail(ErrorCode::kInvalid, "the text of {} is missing", OneLine(field("url"), 80));
    }
    Item item{.document = {field("url"), field("title"), std::string(text->get_string()),
                           ParseDay(field("published"))},
              .index = static_cast<size_t>(GetInteger(described, "index").value_or(0)),
              .reason = field("reason"),
              .fallback = GetBool(described, "fallback") == true,
              .evidence = GetObject(described, "evidence")};
    if (GetBool(described, "screened") == true) {
      item.screened = {.text = std::string(output->get_string())};
    }
    if (!GetArray(described, "passages").empty()) ranked &= RestorePassages(described, item);
    if (item.passages.empty() && item.reason.empty() && !item.document.text.empty()) ranked = false;
    (item.reason.empty() ? set.items : set.dropped).push_back(std::move(item));
  }
  if (!ranked) ForgetRanking(set);
  return set;
}

void ForgetRanking(WorkingSet& set) {
  set.scoring = {};
  for (Item& item : set.items) {
    item.passages.clear();
    item.score = {};
    item.kept.clear();
    item.screened.reset();
    item.evidence.erase("findings");
  }
}

}  // namespace discern::pipeline
