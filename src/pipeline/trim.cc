#include "pipeline/trim.h"

#include <algorithm>
#include <cmath>

#include "base/utf8.h"
#include "pipeline/selection.h"

namespace discern::pipeline {
namespace {

// Without a budget, in code points.
constexpr double kUsualShare = 0.25;
constexpr size_t kLeastUsualBudget = 1'600;
constexpr size_t kMostUsualBudget = 12'000;
constexpr size_t kWholeBlockAllowance = 4'000;  // further room, so that a top match is not split

// The relevance from which a passage is worth its API entry or example.
constexpr double kClearMatch = 0.7;
// Lifts each result's best passage, so that a second source is heard before a third passage.
constexpr double kOwnVoiceBonus = 0.3;
// With a tight budget to spend, passages down to this share of the threshold may fill it.
constexpr double kFillerShare = 0.3;

struct Choice {
  Selection* selection;
  size_t index;
  double rank;
  double relevance;
};

struct Room {
  size_t budget;
  size_t allowance = 0;
};

std::vector<Choice> BestFirst(std::span<Selection> selections, double threshold) {
  std::vector<Choice> choices;
  for (Selection& selection : selections) {
    const Item& item = selection.item();
    for (size_t i = 0; i < item.passages.size(); ++i) {
      const judge::PassageScore& score = item.score.passages[i];
      if (!item.passages[i].IsContent() || std::isinf(score.rank)) continue;
      choices.push_back({&selection, i, score.rank, score.relevance});
    }
    const auto own = std::ranges::find(choices, &selection, &Choice::selection);
    const auto best = std::ranges::max_element(own, choices.end(), {}, &Choice::rank);
    if (best == choices.end()) continue;
    best->rank += kOwnVoiceBonus;
    best->relevance = std::max(best->relevance, threshold);
  }
  std::erase_if(choices, [&](const Choice& choice) { return choice.relevance < threshold; });
  std::ranges::stable_sort(choices, std::greater(), &Choice::rank);
  return choices;
}

// Returns the size kept.
size_t Spend(const std::vector<Choice>& choices, Room room) {
  size_t used = 0;
  for (const auto& [selection, index, rank, relevance] : choices) {
    if (used >= room.budget) break;
    if (selection->item().kept[index]) continue;
    const size_t left = room.budget - used;
    const size_t left_for_whole = left + (used == 0 ? room.allowance : 0);
    const size_t before = selection->size();
    const bool kept =
        (relevance >= kClearMatch && (selection->KeepEntry(index, left_for_whole) ||
                                      selection->KeepExample(index, left_for_whole))) ||
        selection->KeepWhole(index, left_for_whole);
    // Code is split only when the block could never have fitted.
    if (!kept && (used == 0 || selection->WholeSize(index) > room.budget))
      selection->KeepPart(index, left);
    used = used + selection->size() - before;
    // The start of the best passage is worth more than all of a lesser one.
    if (used == 0) {
      selection->KeepStart(index, room.budget);
      return room.budget;
    }
  }
  return used;
}

// With no scores to go by, a page is passed on from its start.
std::vector<Choice> InPageOrder(Selection& selection) {
  std::vector<Choice> choices = BestFirst({&selection, 1}, 0);
  std::ranges::sort(choices, {}, [&](const Choice& choice) {
    return std::pair(-selection.item().score.passages[choice.index].lexical, choice.index);
  });
  return choices;
}

size_t SizeFound(const WorkingSet& set) {
  size_t size = 0;
  for (const auto* items : {&set.items, &set.dropped}) {
    for (const Item& item : *items) size += CountCodePoints(item.document.text);
  }
  return size;
}

}  // namespace

void Trim(WorkingSet& set, const TrimOptions& options) {
  for (Item& item : set.items) {
    item.kept.clear();
    item.screened.reset();
  }
  StageRecord stage(set, "trim");
  std::vector<Selection> judged;
  std::vector<Selection> unjudged;
  for (Item& item : set.items) (item.score.judged ? judged : unjudged).emplace_back(item);

  const auto share = static_cast<size_t>(kUsualShare * static_cast<double>(SizeFound(set)));
  const size_t usual =
      judged.empty() ? kMostUsualBudget : std::clamp(share, kLeastUsualBudget, kMostUsualBudget);
  const size_t budget = options.budget.value_or(usual);
  // A generous budget is only a ceiling.
  const bool fills = options.budget && budget <= share;
  const double threshold =
      options.min_passage.value_or(set.scoring.min_passage * (fills ? kFillerShare : 1));
  const size_t unjudged_share = budget * unjudged.size() / std::max<size_t>(set.items.size(), 1);

  size_t left =
      budget -
      std::min(budget - unjudged_share,
               Spend(BestFirst(judged, threshold),
                     {budget - unjudged_share, options.budget ? 0 : kWholeBlockAllowance}));
  // Shortest first, so that what one does not need goes to the others.
  std::vector<Selection*> by_size;
  by_size.reserve(unjudged.size());
  for (Selection& selection : unjudged) by_size.push_back(&selection);
  std::ranges::sort(by_size, {}, [](const Selection* s) { return s->item().document.text.size(); });
  for (size_t i = 0; i < by_size.size(); ++i) {
    left -= Spend(InPageOrder(*by_size[i]), {left / (by_size.size() - i)});
  }

  size_t total = 0;
  size_t kept = 0;
  for (const Item& item : set.items) {
    for (size_t i = 0; i < item.passages.size(); ++i) {
      total += item.passages[i].IsContent() ? 1 : 0;
      kept += item.passages[i].IsContent() && item.kept[i] ? 1 : 0;
    }
  }
  stage->note = fmt::format("{} of {} passages kept", kept, total);
  stage->details = {{"threshold", Rounded(threshold)},
                    {"budget", budget},
                    {"passagesTotal", total},
                    {"passagesKept", kept}};
}

void DropEmptied(WorkingSet& set) {
  for (Item& item : set.items) {
    if (item.IsCutToNothing()) item.reason = "over-budget";
  }
  set.DropRejected();
}

}  // namespace discern::pipeline
