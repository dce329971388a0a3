#include "pipeline/comparison.h"

#include <map>
#include <set>
#include <vector>

#include "base/csv.h"
#include "pipeline/canonical_url.h"

namespace discern::pipeline {
namespace {

// Those that were kept come first, best first.
std::vector<const JsonObject*> FinalItems(const JsonObject& run) {
  std::vector<const JsonObject*> items;
  for (const Json& step : GetArray(run, "steps")) {
    if (!step.as_object().contains("set")) continue;
    items.clear();
    for (const Json& item : GetArray(GetObject(step.get_object(), "set"), "items")) {
      items.push_back(&item.as_object());
    }
  }
  return items;
}

bool IsKept(const JsonObject& item) { return GetString(item, "reason") == ""; }

JsonObject AnswersOf(const JsonObject& item) {
  const JsonObject& evidence = GetObject(item, "evidence");
  JsonObject answers = GetObject(evidence, "scores");
  for (const auto& [id, answer] : GetObject(evidence, "answers")) answers[id] = answer;
  return answers;
}

JsonObject Overlap(const std::set<std::string>& own, const std::set<std::string>& baseline) {
  size_t shared = 0;
  for (const std::string& url : own) shared += baseline.count(url);
  const size_t either = own.size() + baseline.size() - shared;
  return {{"shared", shared},
          {"unique", own.size() - shared},
          {"missing", baseline.size() - shared},
          {"jaccard",
           either == 0 ? 1 : Rounded(static_cast<double>(shared) / static_cast<double>(either))}};
}

}  // namespace

JsonObject TotalsOf(const JsonObject& run) {
  JsonObject totals;
  for (const char* name : {"searchTokens", "judgeTokens", "cost", "ms", "results", "chars"}) {
    const bool is_sum = totals.size() < 4;
    double total = 0;
    for (const Json& step : GetArray(run, "steps")) {
      const auto value = GetNumber(GetObject(step.as_object(), "metrics"), name);
      if (value) total = *value + (is_sum ? total : 0);
    }
    totals[name] = Rounded(total, 6);
  }
  return totals;
}

JsonObject CompareRuns(std::span<const JsonObject> runs) {
  JsonArray compared;
  JsonArray rows;
  std::map<std::string, size_t> row_of;
  std::vector<std::set<std::string>> urls(runs.size());
  const JsonObject baseline = TotalsOf(runs.front());
  for (size_t i = 0; i < runs.size(); ++i) {
    size_t rank = 0;
    for (const JsonObject* item : FinalItems(runs[i])) {
      if (!IsKept(*item)) continue;
      ++rank;
      std::string url = CanonicalUrl(*GetString(*item, "url"));
      if (url.empty()) url = *GetString(*item, "url");
      if (!urls[i].insert(url).second) continue;
      if (row_of.emplace(url, rows.size()).second) {
        rows.emplace_back(JsonObject{{"url", item->at("url")},
                                     {"title", item->at("title")},
                                     {"cells", JsonArray(runs.size())}});
      }
      rows[row_of[url]].at("cells").at(i) =
          JsonObject{{"rank", rank}, {"answers", AnswersOf(*item)}};
    }
    const JsonObject totals = TotalsOf(runs[i]);
    JsonObject deltas;
    for (const auto& [name, total] : totals) {
      deltas[name] = Rounded(*AsNumber(total) - *GetNumber(baseline, name), 6);
    }
    compared.emplace_back(JsonObject{{"id", runs[i].at("id")},
                                     {"name", runs[i].at("name")},
                                     {"query", runs[i].at("query")},
                                     {"totals", totals},
                                     {"deltas", deltas},
                                     {"overlap", Overlap(urls[i], urls.front())}});
  }
  return {{"runs", std::move(compared)}, {"urls", std::move(rows)}};
}

std::string RunsAsCsv(std::span<const JsonObject> runs) {
  std::set<std::string> ids;
  for (const JsonObject& run : runs) {
    for (const JsonObject* item : FinalItems(run)) {
      for (const auto& answer : AnswersOf(*item)) ids.emplace(answer.key());
    }
  }
  const std::vector<std::string> fields{"url",    "title",     "published",
                                        "reason", "relevance", "chars"};
  JsonArray header{"run", "query", "rank"};
  header.insert(header.end(), fields.begin(), fields.end());
  header.insert(header.end(), ids.begin(), ids.end());
  // The byte-order mark makes spreadsheets read UTF-8.
  std::string csv = "\xEF\xBB\xBF" + ToCsvLine(header);
  for (const JsonObject& run : runs) {
    size_t rank = 0;
    for (const JsonObject* item : FinalItems(run)) {
      JsonArray row{run.at("name"), run.at("query"), IsKept(*item) ? Json(++rank) : Json()};
      for (const std::string& name : fields) {
        row.push_back(item->contains(name) ? item->at(name) : Json());
      }
      JsonObject answers = AnswersOf(*item);
      for (const std::string& id : ids) row.push_back(answers[id]);
      csv += ToCsvLine(row);
    }
  }
  return csv;
}

}  // namespace discern::pipeline
