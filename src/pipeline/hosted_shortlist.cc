#include "pipeline/hosted_shortlist.h"

#include <algorithm>

#include "pipeline/trim.h"

namespace discern::pipeline {
namespace {

// In code points.
constexpr size_t kLeastShortlist = 2'400;
constexpr size_t kMostShortlist = 16'000;
// In bytes: of a page that the embedded judge could not rank, such as one in another script.
constexpr size_t kUnrankedStart = 48'000;

// Somewhat more than the reply can hold, so that the hosted judge has a choice.
size_t SizeToSend(const WorkingSet& set, const ShortlistOptions& options) {
  const size_t usual = std::clamp(set.volume().chars * 3 / 10, kLeastShortlist, kMostShortlist);
  const size_t size = std::max(usual, options.budget.value_or(0) * 5 / 4);
  return set.scoring.judge == "lexical" ? 2 * size : size;
}

std::vector<bool> StartOf(const Item& item) {
  std::vector<bool> marks;
  marks.reserve(item.passages.size());
  for (const text::Passage& passage : item.passages) {
    marks.push_back(passage.span.begin < kUnrankedStart);
  }
  return marks;
}

}  // namespace

std::vector<Shortlisted> Shortlist(const WorkingSet& set, std::vector<size_t>& positions,
                                   const ShortlistOptions& options) {
  std::vector<Shortlisted> shortlist;
  WorkingSet ranked;
  std::vector<size_t> later;
  for (const size_t position : positions) {
    const Item& item = set.items[position];
    const bool is_ranked = item.score.judged && !options.everything;
    if ((is_ranked ? ranked.items.size() : shortlist.size()) == options.results) {
      later.push_back(position);
    } else if (is_ranked) {
      ranked.items.push_back(item);
      ranked.items.back().index = position;
    } else {
      shortlist.push_back({position, StartOf(item)});
    }
  }
  positions = std::move(later);

  // Trimming chooses, so that what a passage brings along in the reply is sent with it.
  Trim(ranked, {.budget = SizeToSend(set, options), .min_passage = 0});
  for (Item& item : ranked.items) {
    if (!item.IsCutToNothing()) shortlist.push_back({item.index, std::move(item.kept)});
  }
  return shortlist;
}

}  // namespace discern::pipeline
