#include "pipeline/trace.h"

#include <algorithm>

#include "base/utf8.h"

namespace discern::pipeline {
namespace {

JsonObject Describe(Volume volume) { return {{"items", volume.items}, {"chars", volume.chars}}; }

JsonObject Describe(const Stage& stage, TraceDetail detail) {
  JsonObject described{{"name", stage.name},
                       {"in", Describe(stage.in)},
                       {"out", Describe(stage.out)},
                       {"ms", Rounded(stage.ms, 1)},
                       {"note", stage.note}};
  if (!stage.failed.empty()) described["failed"] = stage.failed;
  described.insert(stage.details.begin(), stage.details.end());
  if (detail == TraceDetail::kVerbose) described.insert(stage.verbose.begin(), stage.verbose.end());
  return described;
}

JsonArray DescribePassages(const Item& item, TraceDetail detail) {
  // Enough for every passage of a usual search; a manual's would make the trace larger than it.
  constexpr size_t kMostListed = 40;
  JsonArray described;
  size_t line = 1;
  size_t counted = 0;
  for (size_t i = 0; i < item.score.passages.size(); ++i) {
    const text::Passage& passage = item.passages[i];
    const judge::PassageScore& score = item.score.passages[i];
    const bool kept = item.reason.empty() && (item.kept.empty() || item.kept[i]);
    const bool listed = detail == TraceDetail::kVerbose || item.passages.size() <= kMostListed ||
                        score.model || (kept && !item.kept.empty());
    if (!passage.IsContent() || !listed) continue;
    const text::Span skipped{std::exchange(counted, passage.span.begin), passage.span.begin};
    line += std::ranges::count(skipped.Of(item.document.text), '\n');
    JsonObject entry{{"line", line},
                     {"start", passage.span.begin},
                     {"end", passage.span.end},
                     {"kept", kept},
                     {"relevance", Rounded(score.relevance, 2)},
                     {"lexical", Rounded(score.lexical, 2)}};
    if (score.skim) entry["skim"] = Rounded(*score.skim, 1);
    if (score.model) entry["model"] = Rounded(*score.model, 1);
    described.push_back(std::move(entry));
  }
  return described;
}

JsonObject Describe(const Item& item, Day today, TraceDetail detail) {
  JsonObject described{{"index", item.index},
                       {"url", item.document.url},
                       {"title", item.document.title},
                       {"chars", CountCodePoints(item.document.text)},
                       {"kept", item.reason.empty()}};
  if (!item.reason.empty()) described["reason"] = item.reason;
  if (item.fallback) described["fallback"] = true;
  if (item.document.published) described["ageDays"] = (today - *item.document.published).count();
  if (!item.passages.empty()) {
    described["relevance"] = item.score.judged ? Json(Rounded(item.score.relevance)) : Json();
  }
  described.insert(item.evidence.begin(), item.evidence.end());
  if (!item.passages.empty()) described["passages"] = DescribePassages(item, detail);
  // Whole, since a secret that was cut in two could no longer be recognised and masked.
  if (detail == TraceDetail::kVerbose) described["text"] = item.document.text;
  return described;
}

}  // namespace

JsonObject TraceOf(const WorkingSet& set, TraceDetail detail) {
  JsonArray stages;
  for (const Stage& stage : set.stages) stages.push_back(Describe(stage, detail));
  JsonArray results;
  Volume found;
  for (const auto* items : {&set.items, &set.dropped}) {
    for (const Item& item : *items) {
      results.push_back(Describe(item, DayOf(set.started_ms), detail));
      found = {found.items + 1, found.chars + CountCodePoints(item.document.text)};
    }
  }
  return {{"query", set.query},
          {"startedAt", FormatTime(set.started_ms)},
          {"totalMs", Rounded(set.stopwatch.ElapsedMs(), 1)},
          {"found", Describe(found)},
          {"returned", Describe(set.volume())},
          {"screened", std::ranges::count(set.stages, "screen", &Stage::name) > 0},
          {"stages", std::move(stages)},
          {"results", std::move(results)}};
}

}  // namespace discern::pipeline
