#include "pipeline/gate.h"

#include <algorithm>

#include "base/strings.h"
#include "screen/junk.h"

namespace discern::pipeline {
namespace {

double LocalThreshold(const judge::CheckTable& checks, std::string_view id) {
  const judge::Check* check = checks.Find(id);
  return check->enabled ? check->BoundsFor(judge::kLocalJudge).min.value_or(0) : 0;
}

void DemoteJunk(Item& item) {
  constexpr double kDemotion = 1;
  const double junk = screen::JunkScore(item.document.text);
  item.evidence["junk"] = Rounded(junk);
  if (junk < screen::kJunkThreshold) return;
  item.score.rank -= kDemotion;
  for (judge::PassageScore& passage : item.score.passages) passage.rank -= kDemotion;
}

}  // namespace

Status Rank(WorkingSet& set, const judge::RelevanceModels& models, std::string_view missing_models,
            const judge::CheckTable& checks, const Deadline& deadline) {
  StageRecord stage(set, "rank");
  std::vector<judge::Page> pages;
  for (Item& item : set.items) {
    item.passages = text::SplitPassages(item.document.text);
    pages.push_back({item.document.url, item.document.title, item.document.text, item.passages});
  }
  DISCERN_ASSIGN(auto scores, judge::ScoreRelevance(set.query, pages, models, deadline));

  size_t passages = 0;
  size_t skimmed = 0;
  size_t read = 0;
  for (size_t i = 0; i < scores.size(); ++i) {
    Item& item = set.items[i];
    item.score = std::move(scores[i]);
    DemoteJunk(item);
    passages += std::ranges::count_if(item.passages, &text::Passage::IsContent);
    for (const judge::PassageScore& score : item.score.passages) {
      skimmed += score.skim ? 1 : 0;
      read += score.model ? 1 : 0;
    }
  }
  set.scoring = {.judge = read > 0 ? "local" : "lexical",
                 .min_relevance = LocalThreshold(checks, "relevant"),
                 .min_passage = LocalThreshold(checks, "passage")};
  stage->details = {
      {"judge", set.scoring.judge}, {"passages", passages}, {"skimmed", skimmed}, {"read", read}};
  if (read > 0) {
    stage->note = fmt::format("{}: the small model read {}, the large one {}",
                              Plural(passages, "passage"), skimmed, read);
  } else if (models.skim != nullptr) {
    stage->note = fmt::format("{}: lexical ranking, as the models read Latin script only",
                              Plural(passages, "passage"));
  } else {
    stage->note =
        fmt::format("{}: lexical ranking ({})", Plural(passages, "passage"), missing_models);
    set.notes.emplace_back("Ranking was lexical: the relevance model is not available.");
  }
  return {};
}

void Gate(WorkingSet& set, const GateOptions& options) {
  StageRecord stage(set, "gate");
  const double min_relevance = options.min_relevance.value_or(set.scoring.min_relevance);
  stage->details = {{"judge", set.scoring.judge},
                    {"minRelevance", min_relevance},
                    {"maxResults", options.max_results}};
  std::ranges::stable_sort(set.items, std::greater(), [](const Item& item) {
    return std::pair(item.score.judged, item.score.rank);
  });

  size_t passed = 0;
  for (Item& item : set.items) {
    if (!item.reason.empty()) continue;
    if (item.passages.empty()) {
      item.reason = "empty";
    } else if (item.score.judged && item.score.relevance < min_relevance) {
      item.reason = "irrelevant";
    } else if (++passed > options.max_results) {
      item.reason = "over-cap";
    }
  }
  size_t fallbacks = 0;
  for (Item& item : set.items) {
    if (passed > 0 || fallbacks == std::min(options.fallback_results, options.max_results)) break;
    if (item.reason != "irrelevant") continue;
    item.reason.clear();
    item.fallback = true;
    ++fallbacks;
  }
  stage->note = CountReasons(set.items);
  if (fallbacks > 0) {
    stage->note += fmt::format("; {} kept as a fallback", fallbacks);
    set.notes.emplace_back("Nothing seems to answer the question; this is the nearest text.");
  }
  set.DropRejected();
}

}  // namespace discern::pipeline
