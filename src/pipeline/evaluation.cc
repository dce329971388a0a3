#include "pipeline/evaluation.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "base/utf8.h"
#include "text/words.h"

namespace discern::pipeline {
namespace {

constexpr double kZ = 1.96;
constexpr size_t kLongestQuote = 4000;

std::string Spaced(std::string_view text) {
  std::string spaced = " ";
  text::Words words(text);
  for (auto word = words.Next(); !word.empty(); word = words.Next()) spaced.append(word) += ' ';
  return spaced;
}

bool Holds(std::string_view text, const std::vector<std::string>& answers) {
  // Words that meet only across a cut are no answer.
  const std::string words = Spaced(ReplaceAll(text, kGap, " 0gap0 "));
  return std::ranges::any_of(answers, [&](const std::string& answer) {
    const std::string wanted = Spaced(answer);
    return wanted == " " ? text.contains(answer) : words.contains(wanted);
  });
}

std::string HandedOn(const Item& item) {
  return item.screened ? item.screened->text : item.KeptText();
}

void DescribeLoss(const Item& item, const std::vector<std::string>& answers, JsonObject& outcome) {
  outcome["fate"] = Holds(item.KeptText(), answers) ? "removed" : "cut";
  if (!item.reason.empty() && !item.IsCutToNothing()) {
    outcome["fate"] = "dropped";
    outcome["reason"] = item.reason;
  }
  outcome["url"] = item.document.url;
  for (const text::Passage& passage : text::SplitPassages(item.document.text)) {
    const std::string_view words = passage.span.Of(item.document.text);
    if (!Holds(words, answers)) continue;
    outcome["passage"] = words;
    return;
  }
}

JsonObject Share(double value, double low, double high) {
  return {{"value", Rounded(value, 4)},
          {"low", Rounded(std::max(low, 0.0), 4)},
          {"high", Rounded(std::min(high, std::max(value, 1.0)), 4)}};
}

JsonObject WilsonShare(double hits, double count) {
  if (count == 0) return Share(0, 0, 1);
  const double spread = kZ * kZ;
  const double centre = (hits + spread / 2) / (count + spread);
  const double margin =
      kZ * std::sqrt(hits * (count - hits) / count + spread / 4) / (count + spread);
  return Share(hits / count, centre - margin, centre + margin);
}

struct Sizes {
  double kept = 0;
  double found = 0;
};

// The ratio of the sums, with the delta method's interval.
JsonObject PooledShare(const std::vector<Sizes>& sizes) {
  Sizes total;
  for (const Sizes& each : sizes) total = {total.kept + each.kept, total.found + each.found};
  if (total.found == 0) return Share(0, 0, 1);
  const double ratio = total.kept / total.found;
  if (sizes.size() == 1) return Share(ratio, 0, 1);
  double squares = 0;
  for (const Sizes& each : sizes) squares += std::pow(each.kept - ratio * each.found, 2);
  const auto count = static_cast<double>(sizes.size());
  const double margin = kZ * std::sqrt(squares * count / (count - 1)) / total.found;
  return Share(ratio, ratio - margin, ratio + margin);
}

}  // namespace

JsonObject Outcome(const WorkingSet& set, const std::vector<std::string>& answers) {
  size_t found = 0;
  for (const auto* items : {&set.items, &set.dropped}) {
    for (const Item& item : *items) found += CountCodePoints(item.document.text);
  }
  JsonObject outcome{{"fate", "kept"}, {"found", found}, {"kept", set.volume().chars}};
  std::vector<std::string> returned;
  for (const Item& item : set.items) {
    returned.push_back(HandedOn(item));
    if (Holds(returned.back(), answers)) return outcome;
  }
  outcome["fate"] = "not-found";
  outcome["returned"] = FirstCodePoints(Join(returned, "\n\n"), kLongestQuote);
  for (const auto* items : {&set.items, &set.dropped}) {
    for (const Item& item : *items) {
      if (!Holds(item.document.text, answers)) continue;
      DescribeLoss(item, answers, outcome);
      return outcome;
    }
  }
  return outcome;
}

JsonObject SummarizeOutcomes(const JsonArray& outcomes) {
  JsonObject fates;
  std::vector<Sizes> sizes;
  std::vector<double> times;
  double cost = 0;
  for (const Json& each : outcomes) {
    const JsonObject& outcome = each.as_object();
    const std::string_view fate = GetString(outcome, "fate").value_or("failed");
    const int64_t count = GetInteger(fates, fate).value_or(0) + 1;
    fates[fate] = count;
    cost += GetNumber(outcome, "cost").value_or(0);
    if (fate == "failed") continue;
    sizes.push_back(
        {GetNumber(outcome, "kept").value_or(0), GetNumber(outcome, "found").value_or(0)});
    times.push_back(GetNumber(outcome, "ms").value_or(0));
  }
  std::ranges::sort(times);
  return {{"questions", outcomes.size()},
          {"failed", outcomes.size() - sizes.size()},
          {"answersKept",
           WilsonShare(GetNumber(fates, "kept").value_or(0), static_cast<double>(outcomes.size()))},
          {"textKept", PooledShare(sizes)},
          {"fates", fates},
          {"medianMs", times.empty() ? 0 : times[times.size() / 2]},
          {"cost", Rounded(cost, 6)}};
}

}  // namespace discern::pipeline
