#include "find/shortlist.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "find/paths.h"
#include "find/source.h"
#include "text/bm25.h"

namespace discern::find {
namespace {

using index::Field;
using index::Occurrence;
using index::Term;

// The rough score is on the scale of Signals::Score, so that a path's signals can be added to it.
constexpr float kPresenceWeight = 5;
constexpr float kTextWeight = 6;
constexpr float kDefinitionWeight = 3;
constexpr float kFileNameWeight = 4;
constexpr float kFolderWeight = 1.5F;
constexpr float kSymbolWeight = 6;
constexpr float kNamedSymbolWeight = 2;
constexpr float kNamedFileWeight = 3;
// A long report is never matched in full, so its weights add up to more than 1: the small shares
// that files hold of it would otherwise drown among the other signals.
constexpr float kShortQueryConcepts = 7;
constexpr float kMaxGain = 3;
// Added inside the logarithm of rarity. A project's commonest words are its subject, not noise.
constexpr double kRarityFloor = 4;

// The index's answer for the terms of a query.
class Postings {
 public:
  static Result<Postings> For(const index::Corpus& corpus, const Query& query,
                              const Deadline& deadline) {
    Postings postings;
    std::vector<Term>& terms = postings.terms_;
    for (const Concept& one : query.concepts) {
      for (const auto& variant : one.variants) {
        for (const Field field :
             {Field::kText, Field::kFileName, Field::kFolder, Field::kDefinition}) {
          terms.push_back(InField(field, variant.term));
        }
      }
    }
    for (const Symbol& symbol : query.symbols)
      terms.push_back(InField(Field::kSymbol, symbol.term));
    for (const std::string& path : query.paths) {
      terms.push_back(InField(Field::kFileName, FileNameTerm(path)));
    }
    std::ranges::sort(terms);
    terms.erase(std::ranges::unique(terms).begin(), terms.end());
    DISCERN_ASSIGN(postings.matches_, index::LookUp(corpus, terms, deadline));
    return postings;
  }

  [[nodiscard]] const index::Matches& matches() const { return matches_; }

  [[nodiscard]] std::span<const Occurrence> Of(Field field, Term term) const {
    const auto place = std::ranges::lower_bound(terms_, InField(field, term));
    if (place == terms_.end() || *place != InField(field, term)) return {};
    return matches_.occurrences[place - terms_.begin()];
  }

  [[nodiscard]] size_t Holding(Term term) const {
    return std::max({Of(Field::kText, term).size(), Of(Field::kFileName, term).size(),
                     Of(Field::kFolder, term).size()});
  }

 private:
  std::vector<Term> terms_;  // sorted
  index::Matches matches_;
};

void Weigh(const Postings& postings, Query& query) {
  std::vector<Concept>& concepts = query.concepts;
  const auto files = static_cast<double>(postings.matches().files.size());
  float total = 0;
  for (Concept& one : concepts) {
    auto holding = static_cast<double>(postings.Holding(one.variants.front().term));
    std::erase_if(one.variants, [&](auto variant) { return postings.Holding(variant.term) == 0; });
    for (const auto [term, strength] : one.variants) {
      holding = std::max(holding, static_cast<double>(postings.Holding(term)) * strength / 2);
    }
    one.weight *=
        static_cast<float>(std::log(kRarityFloor + std::expm1(text::Rarity(holding, files))));
    if (!one.variants.empty()) total += one.weight;
  }
  std::erase_if(concepts, [](const Concept& one) { return one.variants.empty(); });
  const float gain = std::sqrt(static_cast<float>(concepts.size()) / kShortQueryConcepts);
  for (Concept& one : concepts) one.weight *= std::clamp(gain, 1.0F, kMaxGain) / total;
}

// A rough score for every file, with its kText signal.
class Scores {
 public:
  Scores(const Postings& postings, const Query& query)
      : postings_(postings),
        rough_(postings.matches().files.size()),
        text_(rough_.size()),
        counts_(rough_.size()) {
    const auto& lengths = postings.matches().lengths;
    const auto mean_length = static_cast<float>(std::reduce(lengths.begin(), lengths.end(), 1.0) /
                                                static_cast<double>(lengths.size() + 1));
    // Any large file holds many of a long query's words, so their mere presence says less.
    float total_weight = 0;
    for (const Concept& one : query.concepts) total_weight += one.weight;
    for (const Concept& one : query.concepts) {
      const float presence = one.weight / (total_weight * total_weight);
      ForEachFile(one, Field::kText, [&](uint32_t file, float count) {
        const float length = static_cast<float>(lengths[file]) / mean_length;
        const float text = one.weight * count / (count + 2 + 2 * length);
        text_[file] += text;
        rough_[file] += kTextWeight * text +
                        kPresenceWeight * presence * count / (count + 0.85F + 0.35F * length);
      });
      ForEachFile(one, Field::kDefinition, [&](uint32_t file, float count) {
        rough_[file] += kDefinitionWeight * presence * count / (count + 1);
      });
      for (const auto& [field, weight] :
           {std::pair(Field::kFileName, kFileNameWeight), {Field::kFolder, kFolderWeight}}) {
        ForEachFile(one, field, [&, full = weight * one.weight](uint32_t file, float count) {
          rough_[file] += full * std::min(count, 1.0F);
        });
      }
    }
    for (const Symbol& symbol : query.symbols) {
      Share(postings.Of(Field::kSymbol, symbol.term),
            query.is_name ? kSymbolWeight
                          : kNamedSymbolWeight / static_cast<float>(query.symbols.size()));
    }
    for (const std::string& path : query.paths) {
      Share(postings.Of(Field::kFileName, FileNameTerm(path)),
            kNamedFileWeight / std::sqrt(static_cast<float>(query.paths.size())));
    }
  }

  [[nodiscard]] float rough(uint32_t file) const { return rough_[file]; }
  [[nodiscard]] float text(uint32_t file) const { return text_[file]; }

 private:
  // Visits each file that holds any variant, once, with their weighted count.
  template <typename Visit>
  void ForEachFile(const Concept& one, Field field, Visit visit) {
    for (const auto [term, strength] : one.variants) {
      for (const auto [file, count] : postings_.Of(field, term)) {
        counts_[file] += strength * static_cast<float>(count);
      }
    }
    for (const auto& variant : one.variants) {
      for (const Occurrence& occurrence : postings_.Of(field, variant.term)) {
        const float count = std::exchange(counts_[occurrence.file], 0);
        if (count > 0) visit(occurrence.file, count);
      }
    }
  }

  // A name that many files have says little about any of them.
  void Share(std::span<const Occurrence> occurrences, float weight) {
    constexpr float kFew = 8;
    weight *= std::min(1.0F, kFew / static_cast<float>(occurrences.size() + 1));
    for (const Occurrence& occurrence : occurrences) rough_[occurrence.file] += weight;
  }

  const Postings& postings_;
  std::vector<float> rough_;
  std::vector<float> text_;
  std::vector<float> counts_;  // all zero between calls of ForEachFile
};

// When the query is a name that occurs, files that hold only a part of it are no match.
std::vector<uint32_t> MatchingFiles(const Postings& postings, const Query& query,
                                    const Scores& scores) {
  std::vector<bool> holds_name(postings.matches().files.size(), false);
  bool name_occurs = false;
  if (query.is_name && !query.is_plain_word && !query.symbols.empty()) {
    for (const auto occurrences :
         {postings.Of(Field::kText, query.symbols.back().term),
          postings.Of(Field::kFileName, query.symbols.back().term),
          postings.Of(Field::kFileName, FileNameTerm(query.paths.empty() ? "" : query.paths[0]))}) {
      for (const Occurrence& occurrence : occurrences) {
        holds_name[occurrence.file] = name_occurs = true;
      }
    }
  }
  std::vector<uint32_t> files;
  for (uint32_t file = 0; file < holds_name.size(); ++file) {
    if (name_occurs ? holds_name[file] : scores.rough(file) > 0) files.push_back(file);
  }
  return files;
}

}  // namespace

Result<Shortlist> MakeShortlist(const index::Corpus& corpus, Query& query, size_t size,
                                const Deadline& deadline) {
  DISCERN_ASSIGN(const Postings postings, Postings::For(corpus, query, deadline));
  const index::Matches& matches = postings.matches();
  Weigh(postings, query);
  const Scores scores(postings, query);
  std::vector<uint32_t> waiting = MatchingFiles(postings, query, scores);
  Shortlist shortlist = {.coverage = {.files = matches.files.size(),
                                      .matching = waiting.size(),
                                      .read = matches.files_read,
                                      .skipped = matches.skipped}};

  // Paths are slow to judge and only take points away, so go down the rough order until no
  // further file could get in.
  const auto rougher = [&](uint32_t a, uint32_t b) { return scores.rough(a) < scores.rough(b); };
  std::ranges::make_heap(waiting, rougher);
  std::vector<std::pair<float, Shortlist::Entry>> best;
  const auto better = [](const auto& a, const auto& b) {
    return std::tie(b.first, a.second.file.path) < std::tie(a.first, b.second.file.path);
  };
  while (!waiting.empty() &&
         (best.size() < size || scores.rough(waiting.front()) >= best.back().first)) {
    std::ranges::pop_heap(waiting, rougher);
    const uint32_t file = waiting.back();
    waiting.pop_back();
    Signals signals = PathSignals(matches.files[file].path, query);
    const float score = scores.rough(file) + std::min(0.0F, signals.Score());
    signals[Signal::kText] = scores.text(file);
    std::pair<float, Shortlist::Entry> entry(score, {matches.files[file], signals});
    best.insert(std::ranges::upper_bound(best, entry, better), std::move(entry));
    if (best.size() > size) best.pop_back();
  }
  for (auto& [score, entry] : best) shortlist.entries.push_back(std::move(entry));
  return shortlist;
}

}  // namespace discern::find
