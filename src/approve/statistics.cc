#include "approve/statistics.h"

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "base/utf8.h"
#include "shell/patterns.h"

namespace discern::approve {
namespace {

constexpr std::size_t kBucketsShown = 20;
constexpr std::size_t kBucketNameLength = 60;
constexpr std::size_t kAnswersForSuggestion = 50;
constexpr double kAgreementWanted = 0.95;

using Counts = std::map<std::string, std::int64_t>;

bool IsAnswer(const Record& record) {
  return record.outcome == "accepted" || record.outcome == "rejected";
}

// Commands are grouped by their first two words, and other requests by their action.
std::string BucketOf(const Record& record) {
  if (record.action != "shell") return OneLine(record.action, kBucketNameLength);
  std::string name;
  const shell::Patterns words = shell::Fields(record.resource);
  for (const std::string_view word :
       std::span(words).first(std::min<std::size_t>(2, words.size()))) {
    name.append(" ").append(word);
  }
  return OneLine("shell" + name, kBucketNameLength);
}

std::string BandOf(double confidence) {
  if (confidence < 0.5) return "0.0-0.5";
  const int tenth = std::min(9, static_cast<int>(confidence * 10));
  return fmt::format("{:.1f}-{:.1f}", tenth / 10.0, (tenth + 1) / 10.0);
}

// The lowest bar above which the user accepted nearly all that they were asked about.
std::optional<double> SuggestedBar(std::span<const Record> records) {
  std::vector<std::pair<double, bool>> answers;
  for (const Record& record : records) {
    if (IsAnswer(record) && record.confidence)
      answers.emplace_back(*record.confidence, record.outcome == "accepted");
  }
  if (answers.size() < kAnswersForSuggestion) return std::nullopt;
  std::ranges::sort(answers, std::greater());
  std::optional<double> bar;
  double accepted = 0;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    accepted += answers[i].second ? 1 : 0;
    const bool ends_tie = i + 1 == answers.size() || answers[i + 1].first < answers[i].first;
    if (ends_tie && answers[i].second && accepted >= kAgreementWanted * static_cast<double>(i + 1))
      bar = answers[i].first;
  }
  return bar;
}

JsonObject ToObject(const Counts& counts) {
  JsonObject object;
  for (const auto& [name, count] : counts) object[name] = count;
  return object;
}

std::string Listed(const Counts& counts) {
  std::vector<std::string> items;
  for (const auto& [name, count] : counts) items.push_back(fmt::format("{} {}", name, count));
  return Join(items, ", ");
}

}  // namespace

JsonObject Summarize(std::span<const Record> records) {
  Counts totals;
  Counts rules;
  Counts bands;
  std::map<std::string, Counts> by_bucket;
  double milliseconds = 0;
  std::int64_t tokens = 0;
  for (const Record& record : records) {
    Counts& bucket = by_bucket[BucketOf(record)];
    ++totals[record.outcome];
    ++bucket[record.outcome];
    if (IsAnswer(record)) continue;
    ++totals["requests"];
    ++bucket["requests"];
    ++rules[record.rule];
    if (record.confidence) ++bands[BandOf(*record.confidence)];
    milliseconds += record.milliseconds;
    tokens += record.tokens;
  }
  const std::int64_t requests = totals["requests"];
  if (requests == 0)
    return {{"totals", ToObject(totals)},
            {"text", "No approvals have been recorded in this project."}};

  const double mean = Rounded(milliseconds / static_cast<double>(requests), 2);
  std::string text = fmt::format(
      "{}: {} allowed, {} asked, {} denied. Of the prompts you accepted {} and rejected {}.\n"
      "Decided by: {}.\nMean time {} ms; {} tokens sent to the judge.\n",
      Plural(static_cast<std::size_t>(requests), "request"), totals["allow"], totals["ask"],
      totals["deny"], totals["accepted"], totals["rejected"], Listed(rules), mean, tokens);
  if (!bands.empty()) text += fmt::format("The judge's confidence: {}.\n", Listed(bands));
  const std::optional<double> bar = SuggestedBar(records);
  if (bar) text += fmt::format("Your answers suggest minConfidence.approve = {:.2f}.\n", *bar);

  std::vector<std::pair<std::string, Counts>> busiest(by_bucket.begin(), by_bucket.end());
  for (auto& [name, counts] : busiest) counts.try_emplace("requests", 0);
  std::ranges::stable_sort(busiest, std::greater(),
                           [](const auto& bucket) { return bucket.second.at("requests"); });
  busiest.resize(std::min(busiest.size(), kBucketsShown));
  JsonObject buckets;
  text += "\nallow   ask  deny  accepted  rejected  request";
  for (auto& [name, counts] : busiest) {
    text += fmt::format("\n{:5} {:5} {:5} {:9} {:9}  {}", counts["allow"], counts["ask"],
                        counts["deny"], counts["accepted"], counts["rejected"], name);
    buckets[name] = ToObject(counts);
  }
  return {{"totals", ToObject(totals)},
          {"rules", ToObject(rules)},
          {"confidence", ToObject(bands)},
          {"meanMs", mean},
          {"tokens", tokens},
          {"suggestedBar", bar ? Json(Rounded(*bar, 2)) : Json()},
          {"buckets", std::move(buckets)},
          {"text", text}};
}

}  // namespace discern::approve
