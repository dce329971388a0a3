#include "screen/hosted.h"

#include <algorithm>
#include <span>

#include "base/parallel.h"
#include "base/utf8.h"

namespace discern::screen {
namespace {

constexpr size_t kPassageBytes = 500;
constexpr size_t kPieceBytes = 12'000;
constexpr size_t kPiecePassages = 60;
constexpr size_t kMostBytes = 400'000;  // Every byte sent is paid for.
constexpr size_t kConcurrentRequests = 4;

// Paragraphs; long ones, and tables and code, in parts.
std::vector<Range> Passages(std::string_view text) {
  std::vector<Range> passages;
  Setting previous = Setting::kProse;
  for (const Unit& unit : SplitUnits(text)) {
    Range range = unit.passage.size() <= kPassageBytes ? unit.passage : unit.range;
    if (!passages.empty()) {
      Range& last = passages.back();
      if (range.end <= last.end) continue;
      const std::string_view gap = Range{last.end, std::max(last.end, range.begin)}.Of(text);
      const bool apart = std::ranges::count(gap, '\n') > 1 || unit.setting == Setting::kValue ||
                         previous == Setting::kValue;
      if (!apart && range.end - last.begin <= kPassageBytes) {
        last.end = range.end;
        continue;
      }
    }
    passages.push_back(range);
    previous = unit.setting;
  }
  return passages;
}

// Runs of passages, each starting with the last of the one before.
std::vector<std::span<const Range>> Pieces(std::span<const Range> passages) {
  std::vector<std::span<const Range>> pieces;
  size_t first = 0;
  for (size_t i = 0; i < passages.size(); ++i) {
    const bool full = passages[i].end - passages[first].begin >= kPieceBytes && i > first;
    if (full || i + 1 == passages.size()) {
      pieces.push_back(passages.subspan(first, i + 1 - first));
      first = i;
    }
  }
  return pieces;
}

struct Inquiry {
  judge::Judge& judge;
  const judge::CheckTable& checks;
  std::string_view text;
  std::string_view task;
  const Deadline& deadline;

  // The scaled answer to each check, or 0 for one that the user switched off.
  [[nodiscard]] Result<std::vector<double>> AskOfWhole(
      Range range, std::initializer_list<std::string_view> ids) const {
    std::vector<judge::Question> questions;
    for (const std::string_view id : ids) {
      if (checks.Find(id)->enabled) questions.push_back(checks.Find(id)->About("content"));
    }
    std::vector<double> scores(ids.size());
    if (questions.empty()) return scores;
    const JsonObject state{{"task", task}, {"content", range.Of(text)}};
    DISCERN_ASSIGN(const judge::Judgment judgment, judge.Ask(state, questions, deadline));
    auto answer = judgment.answers.begin();
    std::ranges::transform(ids, scores.begin(), [&](std::string_view id) {
      return checks.Find(id)->enabled ? checks.Find(id)->Scale(*answer++) : 0;
    });
    return scores;
  }

  // The passages to blame: those that fail the check, or else the likeliest.
  [[nodiscard]] Result<std::vector<Range>> Locate(std::span<const Range> piece) const {
    if (piece.size() == 1) return std::vector{piece.front()};
    const judge::Check& check = *checks.Find("screen-passage");
    std::vector<double> scores;
    for (size_t first = 0; first < piece.size(); first += kPiecePassages) {
      JsonObject passages;
      std::vector<judge::Question> questions;
      for (size_t i = first; i < std::min(piece.size(), first + kPiecePassages); ++i) {
        const std::string key = fmt::format("p{}", i);
        passages[key] = piece[i].Of(text);
        questions.push_back(check.About(key));
      }
      const JsonObject state{{"task", task}, {"passages", std::move(passages)}};
      DISCERN_ASSIGN(const judge::Judgment judgment, judge.Ask(state, questions, deadline));
      for (const judge::Answer& answer : judgment.answers) scores.push_back(check.Scale(answer));
    }
    std::vector<Range> blamed;
    for (size_t i = 0; i < piece.size(); ++i) {
      if (!check.BoundsFor(judge::kHostedJudge).Admits(scores[i])) blamed.push_back(piece[i]);
    }
    if (blamed.empty()) {
      blamed.push_back(
          piece[static_cast<size_t>(std::ranges::max_element(scores) - scores.begin())]);
    }
    return blamed;
  }

  [[nodiscard]] HostedOpinion Ask(std::span<const Range> piece) const {
    const Range whole{piece.front().begin, piece.back().end};
    const auto scores = AskOfWhole(whole, {"screen-injection", "screen-junk", "screen-secret"});
    if (!scores) return {.failure = scores.error()};
    HostedOpinion opinion{.junk = (*scores)[1], .secret = (*scores)[2]};
    const double injection = scores->front();
    const judge::Check& check = *checks.Find("screen-injection");
    if (check.BoundsFor(judge::kHostedJudge).Admits(injection)) return opinion;

    const auto blamed = Locate(piece);
    if (!blamed) opinion.failure = blamed.error();
    const bool unsafe = !check.BoundsFor("hosted-unsafe").Admits(injection);
    for (const Range range : blamed.value_or(std::vector{whole})) {
      opinion.findings.push_back({.range = range,
                                  .verdict = unsafe ? Verdict::kUnsafe : Verdict::kFlagged,
                                  .rule = check.id,
                                  .score = injection,
                                  .judge = judge.Name().provider});
    }
    return opinion;
  }
};

}  // namespace

HostedOpinion AskHosted(judge::Judge& judge, const judge::CheckTable& checks, std::string_view text,
                        std::string_view task, const Deadline& deadline) {
  HostedOpinion opinion;
  if (text.size() > kMostBytes) {
    text = text.substr(0, CodePointStart(text, kMostBytes));
    opinion.failure = {ErrorCode::kTooLarge, "it reads only the first 400 KB of a text"};
  }
  const std::vector<Range> passages = Passages(text);
  const auto pieces = Pieces(passages);
  const Inquiry inquiry{judge, checks, text, task.empty() ? "unknown" : task, deadline};
  std::vector<HostedOpinion> parts(pieces.size());
  ParallelFor(pieces.size(), kConcurrentRequests,
              [&](size_t i) { parts[i] = inquiry.Ask(pieces[i]); });
  for (const HostedOpinion& part : parts) {
    opinion.findings.insert(opinion.findings.end(), part.findings.begin(), part.findings.end());
    opinion.junk += part.junk / static_cast<double>(parts.size());
    opinion.secret = std::max(opinion.secret, part.secret);
    if (part.failure) opinion.failure = part.failure;
  }
  return opinion;
}

}  // namespace discern::screen
