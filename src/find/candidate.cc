#include "find/candidate.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "base/strings.h"
#include "find/paths.h"
#include "find/scan.h"
#include "find/source.h"

namespace discern::find {
namespace {

constexpr size_t kMaxThreads = 4;
constexpr size_t kLeaders = 3;

// The term by which other files would refer to this one.
index::Term NameTerm(std::string_view path) {
  std::string name = ToLower(ModulePath(path).name);
  std::erase_if(name, [](char c) { return !IsAlnum(c); });
  return index::TermOf(name);
}

void SetShares(const Query& query, const std::vector<Uses>& uses,
               std::vector<Candidate>& candidates) {
  std::vector<float> shares(candidates.size());
  for (size_t number = 0; number < query.concepts.size(); ++number) {
    float total = 1;
    for (const Uses& one : uses) total += one.concepts[number];
    for (size_t i = 0; i < uses.size(); ++i) {
      shares[i] += query.concepts[number].weight * uses[i].concepts[number] / total;
    }
  }
  for (size_t i = 0; i < uses.size(); ++i) {
    candidates[i].signals[Signal::kShare] = std::sqrt(shares[i]);
  }
}

// A folder that holds most of the candidates, such as the project's own package, tells none apart.
void DiscountCommonFolders(std::vector<Candidate>& candidates) {
  for (Candidate& candidate : candidates) {
    if (candidate.signals[Signal::kFolder] == 0) continue;
    const std::string folder = std::string(ModulePath(candidate.file.path).folders) + '/';
    const auto inside = std::ranges::count_if(
        candidates, [&](const Candidate& other) { return other.file.path.starts_with(folder); });
    candidate.signals[Signal::kFolder] *=
        1 - static_cast<float>(inside) / static_cast<float>(candidates.size());
  }
}

// Deep files tend to be details of the ones above them.
void SetDepths(std::vector<Candidate>& candidates) {
  constexpr size_t kSample = 12;
  constexpr std::ptrdiff_t kMaxExtra = 3;
  const auto depth = [](const Candidate& one) { return std::ranges::count(one.file.path, '/'); };
  std::vector<std::ptrdiff_t> depths(std::min(candidates.size(), kSample));
  for (size_t i = 0; i < depths.size(); ++i) depths[i] = depth(candidates[i]);
  std::ranges::sort(depths);
  for (Candidate& candidate : candidates) {
    candidate.signals[Signal::kDepth] = static_cast<float>(
        std::clamp<std::ptrdiff_t>(depth(candidate) - depths[depths.size() / 2], 0, kMaxExtra));
  }
}

// A file that the leaders call on is likely part of the answer, unless everything calls on it.
void SetUsedByLeader(const std::vector<Uses>& uses, std::vector<Candidate>& candidates) {
  std::vector<size_t> leaders(candidates.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  std::vector<float> scores;
  scores.reserve(candidates.size());
  for (const Candidate& candidate : candidates) scores.push_back(candidate.signals.Score());
  std::ranges::stable_sort(leaders, std::greater(), [&](size_t i) { return scores[i]; });
  leaders.resize(std::min(leaders.size(), kLeaders));
  const auto odds = [&](size_t leader) { return std::exp(scores[leader] - scores[leaders[0]]); };
  float total_odds = 0;
  for (const size_t leader : leaders) total_odds += odds(leader);
  for (size_t i = 0; i < candidates.size(); ++i) {
    const auto users = std::ranges::count_if(uses, [&](auto& one) { return one.files[i] > 0; });
    const float rarity = 1 - std::log1p(static_cast<float>(users)) /
                                 std::log(static_cast<float>(2 * uses.size() + 2));
    for (const size_t leader : leaders) {
      const float count = leader == i ? 0 : uses[leader].files[i];
      candidates[i].signals[Signal::kUsedByLeader] +=
          odds(leader) / total_odds * rarity * count / (count + 2);
    }
  }
}

}  // namespace

std::vector<Candidate> Examine(const Path& root, const std::vector<Shortlist::Entry>& entries,
                               const Query& query, const Deadline& deadline) {
  std::vector<index::Term> names;
  names.reserve(entries.size());
  for (const Shortlist::Entry& entry : entries) names.push_back(NameTerm(entry.file.path));
  const Watchlist watchlist(query, names);
  std::vector<Candidate> candidates(entries.size());
  std::vector<Uses> uses(entries.size(), {std::vector<float>(query.concepts.size()),
                                          std::vector<float>(entries.size())});
  std::atomic<size_t> next = 0;
  const size_t threads = std::min({ProcessorCount(), kMaxThreads, entries.size()});
  ParallelFor(threads, threads, [&](size_t) {
    index::WordReader reader;
    for (size_t i = next++; i < entries.size() && !deadline.Expired(); i = next++) {
      auto text = ReadSource(root, entries[i].file);
      if (!text) continue;
      Candidate& candidate = candidates[i];
      candidate.file = entries[i].file;
      candidate.signals = entries[i].signals;
      candidate.text = std::make_unique<const std::string>(*std::move(text));
      candidate.lines = index::Outline(candidate.file.path, *candidate.text);
      uses[i] = Scan(watchlist, reader, candidate);
    }
  });
  SetShares(query, uses, candidates);
  SetDepths(candidates);
  DiscountCommonFolders(candidates);
  SetUsedByLeader(uses, candidates);
  std::erase_if(candidates, [](const Candidate& candidate) { return !candidate.text; });
  SortByScore(candidates);
  return candidates;
}

void SortByScore(std::span<Candidate> candidates) {
  std::ranges::sort(candidates, {}, [](const Candidate& candidate) {
    return std::pair(-candidate.signals.Score(), std::string_view(candidate.file.path));
  });
}

}  // namespace discern::find
