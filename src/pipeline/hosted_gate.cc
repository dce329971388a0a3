#include "pipeline/hosted_gate.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "base/parallel.h"
#include "base/strings.h"
#include "pipeline/hosted_excerpts.h"

namespace discern::pipeline {
namespace {

using judge::Check;

constexpr size_t kConcurrentRequests = 8;
constexpr int kMostRounds = 3;
// The same for every result, so that its answers are found in the cache in any position.
constexpr const char* kResultKey = "r";
// Hosted answers have two decimals and often tie; the embedded rank then decides.
constexpr double kEmbeddedRankShare = 0.02;

// One request, and what each of its questions is about.
struct Request {
  struct Subject {
    const Check* check;
    std::vector<size_t> passages;  // empty for the result, or the query, as a whole
  };

  std::optional<size_t> position;  // of its result; none for the checks on the query
  Json state;
  std::vector<judge::Question> questions;
  std::vector<Subject> subjects;
  judge::Judgment judgment;
};

// All the answers about one result.
struct Verdict {
  std::vector<bool> read;
  bool read_headings = false;
  std::map<const Check*, double> scores;
  std::map<size_t, double> passage_scores;
};

bool Admits(const Check& check, double score) {
  return check.BoundsFor(judge::kHostedJudge).Admits(score);
}

double RankOf(double probability, double embedded_rank) {
  const double tie_break = std::isfinite(embedded_rank) ? kEmbeddedRankShare * embedded_rank : -1;
  return std::log(std::max(probability, 0.005)) + tie_break;
}

class HostedGate {
 public:
  HostedGate(WorkingSet& set, judge::Judge& judge, const judge::CheckTable& checks,
             const secrets::Scrubber& scrubber, const HostedOptions& options)
      : set_(set),
        judge_(judge),
        scrubber_(scrubber),
        options_(options),
        checks_(checks.Of("gate")),
        injection_(checks.Find("injection")),
        relevant_(checks.Find("relevant")),
        passage_(checks.Find("passage")) {
    if (!options.judge_passages) std::erase(checks_, passage_);
  }

  Status Ask(const Deadline& deadline) {
    std::vector<size_t> waiting;
    for (size_t i = 0; i < set_.items.size(); ++i) {
      if (!set_.items[i].passages.empty()) waiting.push_back(i);
    }
    std::ranges::stable_sort(waiting, std::greater(),
                             [&](size_t i) { return set_.items[i].score.rank; });
    for (int round = 0; round < kMostRounds && !waiting.empty() && !AnyPasses(); ++round) {
      const size_t first = requests_.size();
      for (Shortlisted& entry : Shortlist(set_, waiting, options_.shortlist)) {
        AddRequestsAbout(std::move(entry));
      }
      if (round == 0) AddRequestAboutQuery();
      DISCERN_TRY(Send(std::span(requests_).subspan(first), deadline));
    }
    return {};
  }

  // Puts the hosted scores in the place of the embedded ones.
  void Rescore() {
    if (verdicts_.empty()) return;
    for (size_t i = 0; i < set_.items.size(); ++i) {
      Item& item = set_.items[i];
      if (const auto verdict = verdicts_.find(i); verdict != verdicts_.end()) {
        Rescore(item, verdict->second);
      } else if (!item.passages.empty()) {
        item.reason = "not-shortlisted";
      }
    }
    const auto least = [](const Check* check) {
      return check->BoundsFor(judge::kHostedJudge).min.value_or(0);
    };
    set_.scoring.judge = judge_.Name().provider;
    if (Asks(relevant_)) set_.scoring.min_relevance = least(relevant_);
    if (Asks(passage_)) set_.scoring.min_passage = least(passage_);
  }

  // An answer that condemns a result stands even when others never came.
  void RejectFailedChecks() {
    for (const auto& [position, verdict] : verdicts_) {
      Item& item = set_.items[position];
      if (const Check* failed = FailedCheck(verdict)) item.reason = failed->id;
      JsonObject& scores = item.evidence["scores"].emplace_object();
      for (const Check* check : checks_) {
        const auto score = verdict.scores.find(check);
        if (score != verdict.scores.end()) scores[check->id] = Rounded(score->second);
      }
    }
  }

  [[nodiscard]] HostedReview Review(const Status& outcome) const {
    HostedReview review;
    if (!outcome) review.failure = outcome.error();
    for (const auto& [position, verdict] : verdicts_) {
      const auto score = verdict.scores.find(injection_);
      if (score == verdict.scores.end()) continue;
      const bool suspect = !Admits(*injection_, score->second);
      if (!outcome && !suspect) continue;
      review.readings[set_.items[position].index] = {verdict.read, verdict.read_headings, suspect};
    }
    return review;
  }

  void Describe(StageRecord& stage) const {
    judge::JudgeName name = judge_.Name();
    judge::Usage usage;
    std::map<const Check*, size_t> asked;
    JsonObject query_scores;
    JsonArray& exchanges = stage->verbose["exchanges"].emplace_array();
    for (const Request& request : requests_) {
      JsonObject exchange{{"state", request.state}, {"questions", ToWire(request.questions)}};
      for (const Request::Subject& subject : request.subjects) ++asked[subject.check];
      const judge::Judgment& judgment = request.judgment;
      usage += judgment.usage;
      if (!judgment.answers.empty()) {
        name.model = judgment.model;
        exchange["reply"] = ToWire(request.questions, judgment);
      }
      for (size_t i = 0; !request.position && i < judgment.answers.size(); ++i) {
        const Check& check = *request.subjects[i].check;
        query_scores[check.id] = Rounded(check.Scale(judgment.answers[i]));
      }
      exchanges.emplace_back(std::move(exchange));
    }
    JsonObject questions;
    for (const Check* check : checks_) {
      JsonObject described = ToWire(check->question);
      described["asked"] = asked[check];
      questions[check->id] = std::move(described);
    }
    stage->details = {{"judge", name.provider},
                      {"model", name.model},
                      {"endpoint", name.endpoint},
                      {"usage", ToWire(usage)},
                      {"questions", std::move(questions)}};
    if (!query_scores.empty()) stage->details["scores"] = std::move(query_scores);
    stage->note = fmt::format("{} was asked about {} of {}", name.model, verdicts_.size(),
                              Plural(set_.items.size(), "result"));
  }

 private:
  [[nodiscard]] bool Asks(const Check* check) const {
    return std::ranges::count(checks_, check) > 0;
  }

  void AddRequestsAbout(Shortlisted entry) {
    const Item& item = set_.items[entry.position];
    const std::vector<Exhibit> exhibits = ExhibitsOf(item, entry.passages, scrubber_);
    if (exhibits.empty()) return;
    for (const Exhibit& exhibit : exhibits) {
      Request request{.position = entry.position};
      for (const Check* check : checks_) {
        if (check->scope != "result") continue;
        request.questions.push_back(check->About(kResultKey));
        request.subjects.push_back({check});
      }
      JsonObject text;
      for (const Excerpt& excerpt : exhibit.excerpts) {
        const std::string name = fmt::format("p{}", text.size());
        text[name] = excerpt.text;
        if (!Asks(passage_)) continue;
        request.questions.push_back(passage_->About(fmt::format("{}.text.{}", kResultKey, name)));
        request.questions.back().id = fmt::format("{}_{}", passage_->id, name);
        request.subjects.push_back({passage_, excerpt.passages});
      }
      JsonObject result{{"title", item.document.title}, {"url", item.document.url}};
      result["text"] = std::move(text);
      if (!exhibit.other_headings.empty()) result["sections"] = exhibit.other_headings;
      request.state =
          JsonObject{{"query", set_.query}, {"results", JsonObject{{kResultKey, result}}}};
      requests_.push_back(std::move(request));
    }
    const bool read_headings =
        !exhibits.front().other_headings.empty() ||
        std::ranges::none_of(item.passages, [&](const text::Passage& passage) {
          return passage.kind == text::PassageKind::kHeading &&
                 !entry.passages[&passage - item.passages.data()];
        });
    verdicts_[entry.position] = {std::move(entry.passages), read_headings};
  }

  void AddRequestAboutQuery() {
    Request request{.state = JsonObject{{"query", set_.query}}};
    bool names_results = false;
    for (const Check* check : checks_) {
      if (check->scope != "query") continue;
      request.questions.push_back(check->question);
      request.subjects.push_back({check});
      names_results = names_results || ToJson(check->question.instructions).contains("`results");
    }
    if (names_results) {
      JsonArray& results = request.state.get_object()["results"].emplace_array();
      for (const Request& other : requests_)
        results.push_back(other.state.at("results").at(kResultKey));
    }
    if (!request.questions.empty()) requests_.push_back(std::move(request));
  }

  Status Send(std::span<Request> requests, const Deadline& deadline) {
    std::mutex mutex;  // guards `outcome` and `verdicts_`
    Status outcome;
    ParallelFor(requests.size(), kConcurrentRequests, [&](size_t i) {
      if (const std::lock_guard lock(mutex); !outcome) return;
      auto judgment = judge_.Ask(requests[i].state, requests[i].questions, deadline);
      const std::lock_guard lock(mutex);
      if (judgment) {
        requests[i].judgment = *std::move(judgment);
        if (requests[i].position) Collect(requests[i], verdicts_[*requests[i].position]);
      } else if (outcome) {
        outcome = std::unexpected(judgment.error());
      }
    });
    return outcome;
  }

  // A result that is asked about in parts gets the highest score of any.
  static void Collect(const Request& request, Verdict& verdict) {
    for (size_t i = 0; i < request.subjects.size(); ++i) {
      const auto& [check, passages] = request.subjects[i];
      const double score = check->Scale(request.judgment.answers[i]);
      for (const size_t passage : passages) verdict.passage_scores[passage] = score;
      if (passages.empty()) verdict.scores[check] = std::max(verdict.scores[check], score);
    }
  }

  // Relevance is left to Gate, which may keep an irrelevant result as a fallback.
  [[nodiscard]] const Check* FailedCheck(const Verdict& verdict) const {
    for (const Check* check : checks_) {
      if (check == relevant_ || (check == injection_ && options_.screen_follows)) continue;
      const auto score = verdict.scores.find(check);
      if (score != verdict.scores.end() && !Admits(*check, score->second)) return check;
    }
    return nullptr;
  }

  [[nodiscard]] bool IsRelevant(const Verdict& verdict) const {
    return !Asks(relevant_) || Admits(*relevant_, verdict.scores.at(relevant_));
  }

  [[nodiscard]] bool AnyPasses() const {
    return std::ranges::any_of(verdicts_, [&](const auto& entry) {
      return FailedCheck(entry.second) == nullptr && IsRelevant(entry.second);
    });
  }

  void Rescore(Item& item, const Verdict& verdict) const {
    judge::PageScore& page = item.score;
    // A page that nobody could rank is not called off topic for its start alone.
    const bool read_all = std::ranges::count(verdict.read, false) == 0;
    if (!page.judged && !(Asks(relevant_) && (read_all || IsRelevant(verdict)))) return;
    page.judged = true;
    if (Asks(relevant_)) {
      page.relevance = verdict.scores.at(relevant_);
      page.rank = RankOf(page.relevance, page.rank);
    }
    for (size_t i = 0; Asks(passage_) && i < page.passages.size(); ++i) {
      judge::PassageScore& passage = page.passages[i];
      const auto score = verdict.passage_scores.find(i);
      const bool is_read = score != verdict.passage_scores.end();
      passage.relevance = is_read ? score->second : 0;
      passage.rank =
          is_read ? RankOf(score->second, passage.rank) : -std::numeric_limits<double>::infinity();
    }
  }

  WorkingSet& set_;
  judge::Judge& judge_;
  const secrets::Scrubber& scrubber_;
  const HostedOptions& options_;
  std::vector<const Check*> checks_;  // those to ask, by precedence
  const Check* injection_;
  const Check* relevant_;
  const Check* passage_;
  std::vector<Request> requests_;
  std::map<size_t, Verdict> verdicts_;  // by position in the set
};

}  // namespace

bool HostedReview::Suspects(const Item& item) const {
  const auto reading = readings.find(item.index);
  return reading != readings.end() && reading->second.suspect;
}

bool HostedReview::Clears(const Item& item, std::string Screened::* field) const {
  const auto found = readings.find(item.index);
  if (found == readings.end() || found->second.suspect) return false;
  const Reading& reading = found->second;
  if (field == &Screened::omitted_sections) return reading.headings;
  for (size_t i = 0; field == &Screened::text && i < reading.passages.size(); ++i) {
    if (!reading.passages[i] && (item.kept.empty() || item.kept[i])) return false;
  }
  return true;
}

HostedReview JudgeHosted(WorkingSet& set, judge::Judge& judge, const judge::CheckTable& checks,
                         const secrets::Scrubber& scrubber, const HostedOptions& options,
                         const Deadline& deadline) {
  StageRecord stage(set, "judge");
  HostedGate gate(set, judge, checks, scrubber, options);
  const Status outcome = gate.Ask(deadline);
  gate.Describe(stage);
  if (outcome) {
    gate.Rescore();
  } else {
    stage->failed = outcome.error().message;
    stage->note = fmt::format("the {} ranking stands", set.scoring.judge);
  }
  gate.RejectFailedChecks();
  return gate.Review(outcome);
}

}  // namespace discern::pipeline
