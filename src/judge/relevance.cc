#include "judge/relevance.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "base/cut.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "model/cross_encoder.h"
#include "text/bm25.h"
#include "text/language.h"
#include "text/version.h"

namespace discern::judge {
namespace {

using text::PassageKind;

// Weights of a passage's evidence: a listwise logistic fit, rounded (see docs/search.md).
constexpr double kLogitWeight = 0.3;
constexpr double kOwnWordsWeight = 1.3;
constexpr double kWithHeadingWeight = 1.0;
constexpr double kPageWordsWeight = 0.9;
constexpr double kForeignWordsFactor = 1.8;  // the models learned English, so words count for more
constexpr double kParagraphShare = 0.45;     // an answer often lies beside the words that match
constexpr double kNeighbourShare = 0.1;
constexpr double kLengthWeight = 0.4;
constexpr double kCitedPageBonus = 1.5;
constexpr double kVersionWeight = 1.0;

// The logit of a passage that no model read: that of plainly unrelated text.
constexpr double kUnreadLogit = -11;

// From logits and ranks to a relevance between 0 and 1.
constexpr double kEvenLogit = 2;
constexpr double kLogitSpread = 1.2;
constexpr double kHopelessLogit = -7;  // below it, not even the best passage is likely to answer
constexpr double kRankSpread = 2.5;
constexpr double kLexicalRankSpread = 0.9;  // English words alone set ranks less far apart

// Bytes that each model reads, the question beside each passage included.
constexpr size_t kSkimBytes = 160'000;
constexpr size_t kLeastCloseBytes = 7'500;
constexpr size_t kMostCloseBytes = 24'000;

constexpr double kNever = -std::numeric_limits<double>::infinity();

double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

std::vector<double> ShareOfBest(std::vector<double> scores) {
  const double best = scores.empty() ? 0 : std::ranges::max(scores);
  for (double& score : scores) score = best > 0 ? score / best : 0;
  return scores;
}

// "Retries" for "Retries | Widgetlib docs".
std::string Subject(std::string_view title) {
  for (const std::string_view separator : {" (", ", ", " | ", " - ", " – ", " — ", " · "}) {
    title = title.substr(0, title.find(separator));
  }
  return ToLower(Trim(title));
}

struct Candidate {
  size_t page;
  size_t passage;
  double words = 0;  // the lexical part of its evidence
};

struct PageFacts {
  text::Language language;
  double coverage = 0;  // of the question's words
  double bonus = 0;
};

class Ranker {
 public:
  Ranker(std::string_view question, std::span<const Page> pages)
      : question_(question), pages_(pages), language_(text::GuessLanguage(question)) {
    for (const Page& page : pages) {
      scores_.push_back({.passages = std::vector<PassageScore>(page.passages.size())});
      facts_.push_back({.language = text::GuessLanguage(page.text)});
    }
  }

  Result<std::vector<PageScore>> Run(const RelevanceModels& models, const Deadline& deadline) && {
    DISCERN_TRY(MatchWords(deadline));
    WeighVersions();
    Combine();
    if (models.skim != nullptr && language_.latin) {
      size_t total = 0;
      for (const Page& page : pages_) total += page.text.size();
      DISCERN_TRY(Read(*models.skim, kSkimBytes, &PassageScore::skim, deadline));
      DISCERN_TRY(Read(*models.close, std::clamp(total / 8, kLeastCloseBytes, kMostCloseBytes),
                       &PassageScore::model, deadline));
    }
    FavourCitedPages();
    Calibrate();
    return std::move(scores_);
  }

 private:
  PassageScore& ScoreOf(const Candidate& c) { return scores_[c.page].passages[c.passage]; }
  [[nodiscard]] const text::Passage& PassageOf(const Candidate& c) const {
    return pages_[c.page].passages[c.passage];
  }
  [[nodiscard]] std::string_view TextOf(const Candidate& c) const {
    return PassageOf(c).span.Of(pages_[c.page].text);
  }

  static std::optional<double> Logit(const PassageScore& score) {
    return score.model ? 0.75 * *score.model + 0.25 * score.skim.value_or(*score.model)
                       : score.skim;
  }

  Status MatchWords(const Deadline& deadline) {
    const text::Query query(question_);
    std::vector<text::TermCounts> own;
    std::vector<text::TermCounts> with_heading;
    std::vector<text::TermCounts> whole;
    for (size_t p = 0; p < pages_.size(); ++p) {
      DISCERN_TRY(deadline.Check("ranking"));
      const Page& page = pages_[p];
      const text::TermCounts title = query.Count(page.title);
      whole.push_back(title);
      text::TermCounts heading;
      for (size_t i = 0; i < page.passages.size(); ++i) {
        const text::Passage& passage = page.passages[i];
        text::TermCounts counts = query.Count(passage.span.Of(page.text));
        whole.back().Add(counts);
        if (passage.kind == PassageKind::kHeading) heading = counts;
        if (!passage.IsContent()) continue;
        candidates_.push_back({p, i});
        own.push_back(counts);
        counts.Add(heading);
        counts.Add(title);
        with_heading.push_back(std::move(counts));
      }
      facts_[p].coverage = query.Coverage(whole.back());
    }
    const std::vector<double> own_scores = ShareOfBest(query.Score(own));
    const std::vector<double> heading_scores = ShareOfBest(query.Score(with_heading));
    const std::vector<double> page_scores = ShareOfBest(query.Score(whole));
    for (size_t i = 0; i < candidates_.size(); ++i) {
      Candidate& candidate = candidates_[i];
      ScoreOf(candidate).lexical = own_scores[i];
      candidate.words = kOwnWordsWeight * own_scores[i] + kWithHeadingWeight * heading_scores[i] +
                        kPageWordsWeight * page_scores[candidate.page];
    }
    return {};
  }

  void WeighVersions() {
    std::vector<size_t> other_versions;
    bool named = false;
    for (size_t p = 0; p < pages_.size(); ++p) {
      const std::string version = text::VersionInUrl(pages_[p].url);
      if (version.empty()) continue;
      if (text::NamesVersion(question_, version)) {
        named = true;
      } else {
        other_versions.push_back(p);
      }
    }
    for (const size_t p : other_versions) facts_[p].bonus -= named ? kVersionWeight : 0;
  }

  // Sets each passage's rank from all that is known so far.
  void Combine() {
    std::vector<double> evidence;
    evidence.reserve(candidates_.size());
    for (const Candidate& candidate : candidates_) {
      const auto logit = Logit(ScoreOf(candidate));
      evidence.push_back(kLogitWeight * logit.value_or(kUnreadLogit) +
                         candidate.words * (language_.english ? 1 : kForeignWordsFactor));
    }
    constexpr size_t kReach = 3;
    for (size_t i = 0; i < candidates_.size(); ++i) {
      const Candidate& candidate = candidates_[i];
      const text::Passage& passage = PassageOf(candidate);
      double paragraph = evidence[i];
      double neighbour = evidence[i];
      for (size_t j = i - std::min(i, kReach); j <= i + kReach && j < candidates_.size(); ++j) {
        const text::Passage& other = PassageOf(candidates_[j]);
        // The rows of a table are each about something else.
        if (candidates_[j].page != candidate.page || other.heading != passage.heading ||
            passage.kind == PassageKind::kTableRow) {
          continue;
        }
        if (other.block.first == passage.block.first) paragraph = std::max(paragraph, evidence[j]);
        if (j + 1 == i || i + 1 == j) neighbour = std::max(neighbour, evidence[j]);
      }
      const auto size = static_cast<double>(CountCodePoints(TextOf(candidate)));
      ScoreOf(candidate).rank = evidence[i] + kParagraphShare * (paragraph - evidence[i]) +
                                kNeighbourShare * (neighbour - evidence[i]) +
                                kLengthWeight * std::log(std::clamp(size, 60.0, 300.0)) +
                                facts_[candidate.page].bonus;
    }
  }

  std::vector<Candidate> BestFirst() {
    std::vector<Candidate> order = candidates_;
    std::ranges::stable_sort(order, std::greater(),
                             [&](const Candidate& c) { return ScoreOf(c).rank; });
    return order;
  }

  // A passage as a model reads it: after its heading or title, and a row after its table's header.
  [[nodiscard]] std::string InContext(const Candidate& candidate) const {
    constexpr size_t kLongestLabel = 60;
    constexpr size_t kLongestHeader = 120;
    const Page& page = pages_[candidate.page];
    const text::Passage& passage = PassageOf(candidate);
    const std::string_view label =
        passage.heading ? text::HeadingTitle(page.passages[*passage.heading].span.Of(page.text))
                        : page.title;
    const text::Passage& opening = page.passages[passage.block.first];
    std::string_view header =
        opening.kind == PassageKind::kTableHeader ? opening.span.Of(page.text) : "";
    header = FirstCodePoints(FirstLine(header), kLongestHeader);
    return fmt::format("{}. {}{}", FirstCodePoints(label, kLongestLabel), header,
                       TextOf(candidate));
  }

  Status Read(const model::CrossEncoder& encoder, size_t bytes,
              std::optional<double> PassageScore::* logit, const Deadline& deadline) {
    constexpr size_t kLongestQuestion = 120;
    std::vector<Candidate> chosen;
    std::vector<std::string> texts;
    size_t used = 0;
    for (const Candidate& candidate : BestFirst()) {
      if (used >= bytes) break;
      if (!facts_[candidate.page].language.latin) continue;
      chosen.push_back(candidate);
      texts.push_back(InContext(candidate));
      used += texts.back().size() + std::min(question_.size(), kLongestQuestion);
    }
    const std::vector<std::string_view> views(texts.begin(), texts.end());
    DISCERN_ASSIGN(const std::vector<float> logits, encoder.Score(question_, views, deadline));
    for (size_t i = 0; i < chosen.size(); ++i) ScoreOf(chosen[i]).*logit = logits[i];
    Combine();
    return {};
  }

  // The best passages may only point to the answer, by naming the subject of another page.
  void FavourCitedPages() {
    constexpr size_t kCitingPassages = 2;
    constexpr size_t kShortestSubject = 4;
    std::vector<Candidate> best = BestFirst();
    best.resize(std::min(best.size(), kCitingPassages));
    for (size_t p = 0; p < pages_.size(); ++p) {
      const std::string subject = Subject(pages_[p].title);
      const auto cites = [&](const Candidate& citing) {
        return !Subject(pages_[citing.page].title).contains(subject) &&
               ToLower(TextOf(citing)).contains(subject);
      };
      if (subject.size() >= kShortestSubject && std::ranges::any_of(best, cites)) {
        facts_[p].bonus += kCitedPageBonus;
      }
    }
    Combine();
  }

  // A passage is relevant if the models say so outright, or if it is close to the best of a set
  // that seems to hold an answer.
  void Calibrate() {
    double best_rank = kNever;
    double best_logit = kNever;
    for (const Candidate& candidate : candidates_) {
      best_rank = std::max(best_rank, ScoreOf(candidate).rank);
      best_logit = std::max(best_logit, Logit(ScoreOf(candidate)).value_or(kNever));
    }
    double coverage = 0;
    for (const PageFacts& facts : facts_) coverage = std::max(coverage, facts.coverage);
    const double answerable =
        std::max(Sigmoid(best_logit - kHopelessLogit), std::min(1.0, 2 * coverage * coverage));
    const bool signal = best_logit > 0 || coverage >= 0.5;

    for (size_t p = 0; p < pages_.size(); ++p) {
      const text::Language& language = facts_[p].language;
      const bool other_script = language.script != language_.script && facts_[p].coverage < 0.5;
      const bool other_language = language.english != language_.english && !signal;
      scores_[p].judged = !other_script && !other_language && answerable > 0;
      scores_[p].rank = kNever;
    }
    for (const Candidate& candidate : candidates_) {
      PassageScore& score = ScoreOf(candidate);
      const auto logit = Logit(score);
      const bool trusted = logit && language_.english;
      // With words alone, a passage that shares none with the question has nothing for it.
      const bool matched = logit || candidate.words > 0;
      const double spread = logit || !language_.english ? kRankSpread : kLexicalRankSpread;
      const double nearness = matched ? std::exp((score.rank - best_rank) / spread) : 0;
      const double outright = trusted ? Sigmoid((*logit - kEvenLogit) / kLogitSpread) : 0;
      score.relevance = std::max(outright, answerable * nearness);
      PageScore& page = scores_[candidate.page];
      page.rank = std::max(page.rank, score.rank);
      page.relevance = std::max(page.relevance, score.relevance);
    }
  }

  std::string_view question_;
  std::span<const Page> pages_;
  text::Language language_;
  std::vector<PageFacts> facts_;
  std::vector<Candidate> candidates_;  // the content passages, in page order
  std::vector<PageScore> scores_;
};

}  // namespace

Result<std::vector<PageScore>> ScoreRelevance(std::string_view question,
                                              std::span<const Page> pages,
                                              const RelevanceModels& models,
                                              const Deadline& deadline) {
  return Ranker(question, pages).Run(models, deadline);
}

}  // namespace discern::judge
