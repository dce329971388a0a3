#include "find/scan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/strings.h"
#include "find/paths.h"
#include "text/words.h"

namespace discern::find {
namespace {

using index::Definition;
using index::SourceLine;
using index::Term;

constexpr size_t kKeptChunks = 3;
constexpr size_t kOpeningTerms = 60;
constexpr float kTypicalChunkTerms = 120;
// In a chunk, a word counts this many times more in its definition's name, or in the file's.
constexpr float kDefinitionBoost = 3;
constexpr float kFileNameBoost = 2;
constexpr float kPartialWord = 0.7F;

// Weighted counts of a query's concepts in some text.
class Tally {
 public:
  explicit Tally(const Query& query) : query_(&query), counts_(query.concepts.size()) {}

  void Add(const Watchlist::Entry& entry, float times = 1) {
    for (const auto [number, strength] : entry.meanings) {
      if (counts_[number] == 0) present_.push_back(number);
      counts_[number] += times * strength;
    }
  }

  void Clear() {
    for (const uint32_t number : present_) counts_[number] = 0;
    present_.clear();
  }

  // The share of the query's weight that is present.
  [[nodiscard]] float Coverage() const {
    return Sum([](float count) { return std::min(count, 1.0F); });
  }

  // The same, with each concept earning half its weight at a count of `half`.
  [[nodiscard]] float Saturated(float half) const {
    return Sum([half](float count) { return count / (count + half); });
  }

  [[nodiscard]] const std::vector<float>& counts() const { return counts_; }

 private:
  template <typename Credit>
  [[nodiscard]] float Sum(Credit credit) const {
    float sum = 0;
    for (const uint32_t number : present_) {
      sum += query_->concepts[number].weight * credit(counts_[number]);
    }
    return sum;
  }

  const Query* query_;
  std::vector<float> counts_;
  std::vector<uint32_t> present_;
};

class Scanner {
 public:
  Scanner(const Watchlist& watchlist, index::WordReader& reader, Candidate& candidate)
      : watchlist_(watchlist),
        query_(watchlist.query()),
        reader_(reader),
        candidate_(candidate),
        module_(candidate.file.path),
        file_(query_),
        opening_(query_),
        chunk_(query_),
        line_(query_),
        file_uses_(watchlist.file_count()),
        symbols_(query_.symbols.size()) {}

  Uses Run() {
    ScanPath();
    candidate_.line_scores.resize(candidate_.lines.size());
    Signals& signals = candidate_.signals;
    for (const index::Chunk& chunk : index::Chunks(candidate_.lines)) ScanChunk(chunk);
    std::ranges::stable_sort(candidate_.chunks, std::greater(), &Candidate::ScoredChunk::score);
    candidate_.chunks.resize(std::min(candidate_.chunks.size(), kKeptChunks));

    size_t rank = 0;
    for (auto fit = definition_fits_.begin(); fit != definition_fits_.end() && rank++ < 3; ++fit) {
      signals[Signal::kDefinitions] += *fit / 3;
    }
    for (const float defined : symbols_) {
      signals[query_.is_name ? Signal::kSymbol : Signal::kNamedSymbol] +=
          defined / static_cast<float>(symbols_.size());
    }
    signals[Signal::kOpening] = opening_.Saturated(0.7F);
    signals[Signal::kComments] =
        static_cast<float>(comment_terms_) / static_cast<float>(terms_ + 1);
    if (query_.asks_how) signals[Signal::kFlow] = std::log(static_cast<float>(terms_ + 20)) / 5;
    return {file_.counts(), std::move(file_uses_)};
  }

 private:
  [[nodiscard]] float Strength(Term term) const {
    const Watchlist::Entry* entry = watchlist_.Find(term);
    return entry == nullptr ? 0 : entry->strength;
  }

  // How much of a file's or folder's name the query holds. Such names are often cut short or run
  // together, so the start or end of a word earns a part.
  [[nodiscard]] float NameShare(std::string_view name) const {
    float held = 0;
    float parts = 0;
    std::string joined;
    for (const std::string_view cased : index::IdentifierParts(name)) {
      const std::string part = ToLower(cased);
      joined += part;
      if (text::IsStopWord(part)) continue;
      const std::string part_stem = text::Stem(part);
      const bool partial =
          part.size() >= 3 && std::ranges::any_of(query_.concepts, [&](auto& one) {
            const std::string& stem = one.stem;
            return stem.size() >= 3 && (stem.starts_with(part) || part.starts_with(stem) ||
                                        (stem.size() >= 4 && part_stem.ends_with(stem)));
          });
      held += std::max(Strength(index::TermOf(part)), partial ? kPartialWord : 0);
      ++parts;
    }
    return std::max(Strength(index::TermOf(joined)), held / std::max(parts, 1.0F));
  }

  void ScanPath() {
    reader_.ForEach(module_.name, [&](const index::Word& word) {
      for (const Term term : word.terms) {
        if (const auto* entry = watchlist_.Find(term)) name_entries_.push_back(entry);
      }
    });
    for (const auto* entry : name_entries_) line_.Add(*entry);
    candidate_.signals[Signal::kName] = NameShare(module_.name) * std::sqrt(line_.Coverage());
    candidate_.signals[Signal::kFolder] = NameShare(module_.parent);
  }

  void ScanChunk(const index::Chunk& chunk) {
    const size_t terms_before = terms_;
    float defines_symbol = 0;
    chunk_.Clear();
    chunk_phrase_ = 0;
    for (const auto* entry : name_entries_) chunk_.Add(*entry, kFileNameBoost);
    for (size_t i = chunk.begin; i < chunk.end; ++i) {
      const SourceLine& line = candidate_.lines[i];
      if (line.kind == SourceLine::Kind::kBlank || line.kind == SourceLine::Kind::kNotice) continue;
      candidate_.line_scores[i] = ScanLine(line);
      if (!line.definition) continue;
      const float defined = ScanDefinition(*line.definition);
      candidate_.line_scores[i] += defined;
      defines_symbol = std::max(defines_symbol, defined);
    }
    const auto length = static_cast<float>(terms_ - terms_before) / kTypicalChunkTerms;
    const float score = chunk_.Saturated(1 + length);
    candidate_.signals[Signal::kChunk] = std::max(candidate_.signals[Signal::kChunk], score);
    candidate_.signals[Signal::kPhrase] =
        std::max(candidate_.signals[Signal::kPhrase], chunk_phrase_);
    candidate_.chunks.push_back(
        {chunk, score + chunk_phrase_ / 4 + (query_.is_name ? defines_symbol : 0)});
  }

  float ScanLine(const SourceLine& line) {
    const bool comment = line.kind == SourceLine::Kind::kComment;
    // Imports name what other files are about.
    const bool counted = line.kind != SourceLine::Kind::kImport;
    const bool opening = comment && opening_terms_ < kOpeningTerms;
    size_t terms = 0;
    Trigrams trigrams;
    float run = 0;
    float longest_run = 0;
    line_.Clear();
    reader_.ForEach(line.text, [&](const index::Word& word) {
      terms += word.terms.size();
      run = watchlist_.HasTrigram(trigrams.Push(word.whole())) ? run + 1 : 0;
      longest_run = std::max(longest_run, run);
      for (const Term term : word.terms) {
        const Watchlist::Entry* entry = watchlist_.Find(term);
        if (entry == nullptr) continue;
        for (const uint32_t file : entry->naming) file_uses_[file] += comment ? 0 : 1;
        line_.Add(*entry);
        if (opening) opening_.Add(*entry);
        if (!counted) continue;
        file_.Add(*entry);
        chunk_.Add(*entry);
      }
    });
    if (counted) terms_ += terms;
    if (comment) comment_terms_ += terms;
    if (opening) opening_terms_ += terms;
    if (!counted) return line_.Coverage() / 2;
    // Three words in a row are often chance.
    const float phrase = std::clamp((longest_run - 1) / 3, 0.0F, 1.0F);
    chunk_phrase_ = std::max(chunk_phrase_, phrase);
    return line_.Coverage() + phrase;
  }

  // Returns how surely this is the definition of one of the query's symbols.
  float ScanDefinition(const Definition& definition) {
    constexpr std::array<float, 3> kByKind = {0.6F, 0.7F, 1};
    constexpr float kOtherSpelling = 0.4F;
    float held = 0;
    float parts = 0;
    float defined = 0;
    line_.Clear();
    reader_.ForEach(definition.name, [&](const index::Word& word) {
      for (const Term term : word.parts()) held += Strength(term);
      parts += static_cast<float>(word.parts().size());
      for (const Term term : word.terms) {
        if (const auto* entry = watchlist_.Find(term)) {
          line_.Add(*entry);
          chunk_.Add(*entry, kDefinitionBoost);
        }
      }
      if (word.text.size() != definition.name.size()) return;
      for (size_t i = 0; i < symbols_.size(); ++i) {
        if (query_.symbols[i].term != word.whole()) continue;
        const float certainty = kByKind.at(static_cast<size_t>(definition.kind)) *
                                (query_.symbols[i].name == word.text ? 1 : kOtherSpelling);
        symbols_[i] = std::max(symbols_[i], certainty);
        defined = std::max(defined, certainty);
      }
    });
    if (held > 0) definition_fits_.insert(line_.Coverage() * held / parts);
    return defined;
  }

  const Watchlist& watchlist_;
  const Query& query_;
  index::WordReader& reader_;
  Candidate& candidate_;
  const ModulePath module_;
  std::vector<const Watchlist::Entry*> name_entries_;
  Tally file_;
  Tally opening_;
  Tally chunk_;
  Tally line_;
  std::vector<float> file_uses_;
  std::vector<float> symbols_;  // how surely the file defines each of the query's
  std::set<float, std::greater<>> definition_fits_;  // a set, so that overloads count once
  float chunk_phrase_ = 0;
  size_t terms_ = 0;
  size_t comment_terms_ = 0;
  size_t opening_terms_ = 0;
};

}  // namespace

Watchlist::Watchlist(const Query& query, std::span<const Term> file_names)
    : query_(query), file_count_(file_names.size()) {
  for (uint32_t number = 0; number < query.concepts.size(); ++number) {
    for (const auto [term, strength] : query.concepts[number].variants) {
      Entry& entry = entries_[term];
      entry.meanings.push_back({number, strength});
      entry.strength = std::max(entry.strength, strength);
    }
  }
  for (const Term trigram : query.trigrams) trigrams_[trigram] = true;
  for (uint32_t file = 0; file < file_names.size(); ++file) {
    entries_[file_names[file]].naming.push_back(file);
  }
}

Uses Scan(const Watchlist& watchlist, index::WordReader& reader, Candidate& candidate) {
  return Scanner(watchlist, reader, candidate).Run();
}

}  // namespace discern::find
