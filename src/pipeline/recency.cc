#include "pipeline/recency.h"

#include <algorithm>

namespace discern::pipeline {

void RejectStale(WorkingSet& set, int64_t max_age_days, double min_relevance,
                 size_t fallback_results) {
  constexpr double kMinTimely = 0.5;
  for (const Stage& stage : set.stages) {
    if (GetNumber(GetObject(stage.details, "scores"), "timely").value_or(1) < kMinTimely) return;
  }
  std::vector<Item*> stale;
  bool any_fresh = false;
  for (Item& item : set.items) {
    if (!item.reason.empty() || (item.score.judged && item.score.relevance < min_relevance)) {
      continue;
    }
    const auto& published = item.document.published;
    if (published && (DayOf(set.started_ms) - *published).count() > max_age_days) {
      stale.push_back(&item);
    } else {
      any_fresh = true;
    }
  }
  std::ranges::stable_sort(stale, std::greater(),
                           [](const Item* item) { return item->document.published; });
  for (size_t i = 0; i < stale.size(); ++i) {
    stale[i]->fallback = !any_fresh && i < fallback_results;
    if (!stale[i]->fallback) stale[i]->reason = "stale";
  }
}

}  // namespace discern::pipeline
