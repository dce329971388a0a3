#include "find/excerpt.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::find {
namespace {

constexpr size_t kLinesOfBestChunk = 3;
constexpr float kNearlyAsGood = 0.9F;
constexpr size_t kMaxLineBytes = 200;
constexpr size_t kBytesBeforeMatch = 60;

// The matching lines of a chunk, best first.
std::vector<size_t> Ranked(const Candidate& candidate, const index::Chunk& chunk) {
  std::vector<size_t> lines;
  for (size_t i = chunk.begin; i < chunk.end; ++i) {
    if (candidate.line_scores[i] > 0) lines.push_back(i);
  }
  std::ranges::stable_sort(lines, std::greater(),
                           [&](size_t i) { return candidate.line_scores[i]; });
  return lines;
}

// The part of a long line around the weightiest word of the query that it holds.
std::string Shortened(std::string line, const Query& query) {
  if (line.size() <= kMaxLineBytes) return line;
  const std::string lower = ToLower(line);
  size_t match = 0;
  float weight = 0;
  for (const Concept& one : query.concepts) {
    if (const size_t at = lower.find(one.stem); at != std::string::npos && one.weight > weight) {
      match = at;
      weight = one.weight;
    }
  }
  const size_t begin = CodePointStart(line, match - std::min(match, kBytesBeforeMatch));
  const size_t end = CodePointStart(line, std::min(line.size(), begin + kMaxLineBytes));
  return (begin > 0 ? "[…]" : "") + line.substr(begin, end - begin) +
         (end < line.size() ? "[…]" : "");
}

}  // namespace

Quoter::Quoter(const Candidate& candidate, const secrets::Scrubber& scrubber)
    : candidate_(candidate),
      scrubber_(scrubber),
      findings_(scrubber.WithRepeats(*candidate.text, scrubber.Detect(*candidate.text))) {}

std::string Quoter::Masked(size_t line) const {
  const std::string_view file = *candidate_.text;
  const std::string_view text = candidate_.lines[line].text;
  auto begin = static_cast<size_t>(text.data() - file.data());
  size_t end = begin + text.size();
  // A secret that spans lines is replaced whole, so that it gets its usual placeholder.
  std::vector<secrets::Finding> findings;
  for (const secrets::Finding& finding : findings_) {
    if (finding.begin < end && finding.end > begin) findings.push_back(finding);
  }
  if (findings.empty()) return std::string(text);
  begin = std::min(begin, findings.front().begin);
  end = std::max(end, findings.back().end);
  for (secrets::Finding& finding : findings) {
    finding.begin -= begin;
    finding.end -= begin;
  }
  return scrubber_.Replace(file.substr(begin, end - begin), findings);
}

std::vector<QuotedLine> Quoter::MatchingLines(const Query& query) const {
  std::set<size_t> chosen;
  for (const auto& [chunk, score] : candidate_.chunks) {
    const bool best = chosen.empty();
    if (!best && score < kNearlyAsGood * candidate_.chunks.front().score) break;
    std::vector<size_t> ranked = Ranked(candidate_, chunk);
    ranked.resize(std::min(ranked.size(), best ? kLinesOfBestChunk : 1));
    chosen.insert(ranked.begin(), ranked.end());
    for (size_t i = chunk.begin; best && i < chunk.end; ++i) {
      if (!candidate_.lines[i].definition) continue;
      chosen.insert(i);
      break;
    }
    // Only the path matched.
    if (chosen.empty()) chosen.insert(chunk.begin);
  }
  std::vector<QuotedLine> quoted;
  quoted.reserve(chosen.size());
  for (const size_t line : chosen) quoted.push_back({line + 1, Shortened(Masked(line), query)});
  return quoted;
}

std::string Quoter::BestChunk(size_t limit) const {
  if (candidate_.chunks.empty()) return "";
  const index::Chunk chunk = candidate_.chunks.front().lines;
  std::string text;
  for (size_t line = chunk.begin; line < chunk.end && text.size() < limit; ++line) {
    text += Masked(line) + '\n';
  }
  if (text.size() > limit) text.resize(CodePointStart(text, limit));
  return text;
}

}  // namespace discern::find
