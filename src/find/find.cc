#include "find/find.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "base/utf8.h"
#include "find/source.h"
#include "index/file_kinds.h"

namespace discern::find {
namespace {

constexpr size_t kSpareCandidates = 14;
constexpr size_t kMinCandidates = 24;
// The encoder compares at most this many files, of those within kDoubt of the best score.
constexpr size_t kMaxCompared = 6;
constexpr float kDoubt = 1.25F;
constexpr size_t kJudged = 12;
constexpr size_t kJudgedBytes = 2000;
constexpr size_t kJudgedQueryCodePoints = 4000;

std::span<Candidate> Leaders(std::vector<Candidate>& candidates, size_t count) {
  return std::span(candidates).first(std::min(count, candidates.size()));
}

std::span<Candidate> InDoubt(std::vector<Candidate>& candidates) {
  const auto close = static_cast<size_t>(std::ranges::count_if(candidates, [&](const auto& one) {
    return one.signals.Score() >= candidates.front().signals.Score() - kDoubt;
  }));
  return Leaders(candidates, std::min(close, kMaxCompared));
}

Status AskJudge(const Rerankers& rerankers, std::string_view query,
                const secrets::Scrubber& scrubber, std::span<Candidate> candidates,
                const Deadline& deadline) {
  JsonObject excerpts;
  std::vector<judge::Question> questions;
  for (const Candidate& candidate : candidates) {
    const std::string key = fmt::format("f{}", questions.size());
    excerpts[key] = JsonObject{{"path", candidate.file.path},
                               {"code", Quoter(candidate, scrubber).BestChunk(kJudgedBytes)}};
    questions.push_back(rerankers.check->About(key));
  }
  const JsonObject state = {
      {"query", scrubber.Scrub(query).FirstCodePoints(kJudgedQueryCodePoints).str()},
      {"files", std::move(excerpts)}};
  DISCERN_ASSIGN(const judge::Judgment judgment, rerankers.judge->Ask(state, questions, deadline));
  for (size_t i = 0; i < candidates.size(); ++i) {
    candidates[i].signals[Signal::kJudge] =
        static_cast<float>(rerankers.check->Scale(judgment.answers[i]));
  }
  return {};
}

Hit ToHit(const Candidate& candidate, const Query& query, const secrets::Scrubber& scrubber) {
  // Where most right answers score, and how widely scores spread.
  constexpr double kMiddle = 6;
  constexpr double kSpread = 3;
  Hit hit = {.path = candidate.file.path,
             .score = 1 / (1 + std::exp((kMiddle - candidate.signals.Score()) / kSpread)),
             .lines = Quoter(candidate, scrubber).MatchingLines(query)};
  if (candidate.chunks.empty()) return hit;
  auto [begin, end] = candidate.chunks.front().lines;
  const auto blank = [&](size_t line) {
    return candidate.lines[line].kind == index::SourceLine::Kind::kBlank;
  };
  while (begin + 1 < end && blank(begin)) ++begin;
  while (begin + 1 < end && blank(end - 1)) --end;
  hit.start = begin + 1;
  hit.end = end;
  return hit;
}

}  // namespace

Result<Report> Find(const Request& request, const secrets::Scrubber& scrubber,
                    const Rerankers& rerankers, const Deadline& deadline) {
  Report report;
  Stopwatch stopwatch;
  const auto finish_stage = [&](std::string_view name, const Status& status = {}) {
    report.stages.push_back({name, stopwatch.ElapsedMs(), status ? "" : status.error().message});
    stopwatch = {};
  };

  Query query = Query::Parse(request.query);
  if (query.concepts.empty()) {
    return Fail(ErrorCode::kInvalid,
                "the query has no word to search for; describe the code, or use grep for symbols");
  }
  DISCERN_ASSIGN(const Path root, index::ResolveRoot(request.root));
  index::Corpus corpus = {.root = root,
                          .cache = request.cache,
                          .name = "code-1",
                          .walk = request.walk,
                          .analyze = [&](const auto& file, auto& reader, auto& counts) {
                            return Analyze(root, file, reader, counts);
                          }};
  corpus.walk.filter = index::SkipSourceByPath;
  const size_t size = std::max(kMinCandidates, request.limit + kSpareCandidates);
  DISCERN_ASSIGN(const Shortlist shortlist, MakeShortlist(corpus, query, size, deadline));
  report.coverage = shortlist.coverage;
  finish_stage("index");

  std::vector<Candidate> candidates = Examine(root, shortlist.entries, query, deadline);
  finish_stage("lexical");

  bool judged = false;
  if (rerankers.judge && rerankers.check->enabled && candidates.size() > 1) {
    const Status status =
        AskJudge(rerankers, request.query, scrubber, Leaders(candidates, kJudged), deadline);
    judged = status.has_value();
    finish_stage("judge", status);
  }
  if (const auto close = InDoubt(candidates);
      !judged && rerankers.meanings && !query.is_name && close.size() > 1) {
    const auto meanings = rerankers.meanings();
    finish_stage("meaning", meanings ? (*meanings)->Compare(request.query, close, deadline)
                                     : std::unexpected(meanings.error()));
  }
  DISCERN_TRY(deadline.Check("finding code"));
  SortByScore(candidates);

  report.hits.resize(std::min(request.limit, candidates.size()));
  ParallelFor(report.hits.size(), ProcessorCount(),
              [&](size_t i) { report.hits[i] = ToHit(candidates[i], query, scrubber); });
  for (const Candidate& one : candidates) report.ranking.emplace_back(one.file.path, one.signals);
  finish_stage("quote");
  return report;
}

}  // namespace discern::find
