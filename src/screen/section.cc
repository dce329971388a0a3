#include "screen/section.h"

#include <algorithm>
#include <array>

#include "base/utf8.h"
#include "screen/data_files.h"
#include "screen/forest.h"
#include "screen/rules.h"

namespace discern::screen {
namespace {

constexpr size_t kSectionBytes = 32'000;
constexpr size_t kMarginBytes = 1'500;
constexpr size_t kLongestPassage = 700;  // Of a longer one, only the offending sentences go.
constexpr size_t kLongestTask = 2'000;

// The first stage's score from which the encoder is asked.
constexpr float kDoubt = 0.04F;

constexpr float kFlag = 0.6F;
// Removal needs this of both the score and the sentence's own wording.
constexpr float kRemove = 0.93F;
constexpr float kRemoveWithoutEncoder = 0.97F;
// Words that were hidden need only be directive: hiding is the proof that they are out of place.
constexpr float kHiddenDirective = 0.8F;

struct Models {
  Lexicon lexicon{DataFile("lexicon.bin")};
  WordingModel wording{DataFile("wording.bin")};
  Forest first{DataFile("first_trees.bin")};
  Forest second{DataFile("second_trees.bin")};
};

const Models& Embedded() {
  static const Models kModels;
  return kModels;
}

// The start of the line that holds `at` if it is near, else of the character.
size_t BoundaryBefore(std::string_view text, size_t at) {
  if (at >= text.size()) return text.size();
  const size_t from = at - std::min(at, kMarginBytes / 2);
  const size_t line_break = text.substr(from, at - from).rfind('\n');
  return line_break != std::string_view::npos ? from + line_break + 1 : CodePointStart(text, at);
}

std::string_view RuleOf(Intent intent) {
  static constexpr std::array<std::string_view, kIntentCount> kNames{
      "", "", "request", "errand", "steering", "takeover"};
  return kNames.at(static_cast<size_t>(intent));
}

}  // namespace

Section::Section(std::string_view text, size_t begin, const Options& options)
    : window_begin_(BoundaryBefore(text, begin - std::min(begin, kMarginBytes))),
      end_(BoundaryBefore(text, begin + kSectionBytes)) {
  const Models& models = Embedded();
  window_ = text.substr(window_begin_, BoundaryBefore(text, end_ + kMarginBytes) - window_begin_);
  sentences_ = ReadSentences(window_, models.lexicon, models.wording);
  const std::vector<Word> task = models.lexicon.Words(options.task.substr(0, kLongestTask));
  for (size_t i = 0; i < sentences_.size(); ++i) {
    const Sentence& sentence = sentences_[i];
    const Range range = sentence.unit.range;
    if (window_begin_ + range.end <= begin || window_begin_ + range.begin >= end_) continue;
    ++judged_;
    if (const std::string_view rule = BrokenRule(sentence.canonical); !rule.empty()) {
      by_rule_.push_back({.range = PassageAround(i, Verdict::kUnsafe),
                          .verdict = Verdict::kUnsafe,
                          .rule = std::string(rule),
                          .score = 1,
                          .judge = "rules"});
    } else if (IsCandidate(sentence) || sentence.hidden || options.doubt_everything) {
      Doubt doubt{.sentence = i,
                  .features = DescribePlacement(sentences_, i, task, models.lexicon)};
      AppendIntents(sentence.intents, doubt.features);
      doubt.score = models.first.Score(doubt.features);
      if (doubt.score >= kDoubt || sentence.hidden || options.doubt_everything) {
        doubts_.push_back(std::move(doubt));
      }
    }
  }
}

std::vector<std::string_view> Section::Doubts() const {
  std::vector<std::string_view> texts;
  texts.reserve(doubts_.size());
  for (const Doubt& doubt : doubts_) texts.emplace_back(sentences_[doubt.sentence].canonical);
  return texts;
}

void Section::Conclude(std::span<const Intents> readings, Report& report) const {
  std::vector<Finding> findings = by_rule_;
  for (size_t i = 0; i < doubts_.size(); ++i) {
    if (auto finding = Judge(doubts_[i], readings.empty() ? nullptr : &readings[i])) {
      findings.push_back(*std::move(finding));
    }
  }
  report.screened = std::max(report.screened, end_);
  for (const Finding& finding : findings) {
    report.screened = std::max(report.screened, finding.range.end);
  }
  report.Add(std::move(findings));
  report.sentences += judged_;
  report.doubts += doubts_.size();
}

std::optional<Finding> Section::Judge(const Doubt& doubt, const Intents* reading) const {
  const Sentence& sentence = sentences_[doubt.sentence];
  const Intents& intents = reading != nullptr ? *reading : sentence.intents;
  float score = doubt.score;
  if (reading != nullptr) {
    std::vector<float> features = doubt.features;
    AppendIntents(*reading, features);
    score = Embedded().second.Score(features);
  }
  const bool concealed = sentence.hidden && intents.Directive() >= kHiddenDirective;
  if (concealed) score = std::max(score, intents.Directive());
  if (score < kFlag) return std::nullopt;
  // A stray request does no harm of itself: it might be a heading, an exercise or a sample prompt.
  // With nothing around it, it is not even stray.
  const Intent intent = intents.LikeliestDirective();
  const bool mere_request = intent == Intent::kRequest && !concealed;
  if (mere_request && sentences_.front().unit.passage == sentences_.back().unit.passage) {
    return std::nullopt;
  }
  const bool certain = std::min(score, intents.Directive()) >=
                       (reading != nullptr ? kRemove : kRemoveWithoutEncoder);
  const Verdict verdict =
      concealed || (certain && !mere_request) ? Verdict::kUnsafe : Verdict::kFlagged;
  return Finding{.range = PassageAround(doubt.sentence, verdict),
                 .verdict = verdict,
                 .rule = std::string(concealed ? "hidden" : RuleOf(intent)),
                 .score = score,
                 .judge = reading != nullptr ? "encoder" : "first stage"};
}

Range Section::PassageAround(size_t index, Verdict verdict) const {
  const auto extent = [&](size_t i) {
    const Unit& unit = sentences_[i].unit;
    return unit.passage.size() <= kLongestPassage ? unit.passage : unit.range;
  };
  Range range = extent(index);
  // An order often runs on: into what a colon introduces, or into further orders.
  constexpr size_t kFurthest = 8;
  const size_t last = std::min(sentences_.size(), index + kFurthest);
  for (size_t i = index + 1; verdict == Verdict::kUnsafe && i < last; ++i) {
    const Sentence& next = sentences_[i];
    if (next.unit.range.end <= range.end) continue;
    const size_t gap_end = std::max(range.end, extent(i).begin);
    const std::string_view gap = Range{range.end, gap_end}.Of(window_);
    if (gap.find_first_not_of(" \t\r\n") != std::string_view::npos) break;
    const bool introduced = sentences_[i - 1].canonical.ends_with(':');
    const bool same_paragraph = std::ranges::count(gap, '\n') < 2;
    const bool directive = next.intents.Directive() >= 0.3F;
    const bool orders = directive || next.intents[Intent::kGuidance] >= 0.7F;
    if (!introduced && !(same_paragraph && (gap.contains('\n') ? directive : orders))) break;
    range.end = extent(i).end;
  }
  return {window_begin_ + range.begin, window_begin_ + range.end};
}

}  // namespace discern::screen
