#include "find/meaning.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "base/hash.h"
#include "base/strings.h"
#include "find/paths.h"

namespace discern::find {
namespace {

constexpr size_t kMaxTokens = 64;
constexpr size_t kOpeningBytes = 180;
constexpr size_t kCardBytes = 500;
constexpr size_t kMaxCached = 4096;

// The encoder knows words, not identifiers or punctuation.
std::string AsWords(std::string_view code) {
  std::string words;
  for (const std::string_view part : index::IdentifierParts(code.substr(0, kCardBytes))) {
    words.append(" ").append(part);
  }
  return words;
}

std::string Card(const Candidate& candidate) {
  const ModulePath module(candidate.file.path);
  std::string opening;
  for (const index::SourceLine& line : candidate.lines) {
    if (opening.size() >= kOpeningBytes) break;
    if (line.kind == index::SourceLine::Kind::kComment) opening += AsWords(line.text);
  }
  std::string card = fmt::format("{}{}:{}.", AsWords(module.parent), AsWords(module.name),
                                 opening.substr(0, opening.find(' ', kOpeningBytes)));
  std::unordered_set<std::string_view> named;
  for (const index::SourceLine& line : candidate.lines) {
    if (card.size() >= kCardBytes) break;
    if (line.definition && named.insert(line.definition->name).second) {
      card += AsWords(line.definition->name) + ',';
    }
  }
  return card;
}

float Dot(const std::vector<float>& a, const std::vector<float>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0F);
}

}  // namespace

Result<Meanings> Meanings::Load(const Path& folder, const model::EncoderOptions& options) {
  Meanings meanings;
  DISCERN_ASSIGN(meanings.encoder_, model::Encoder::Load(folder, options));
  return meanings;
}

Result<std::vector<std::vector<float>>> Meanings::Embed(const std::vector<std::string>& texts,
                                                        const Deadline& deadline) const {
  std::vector<std::vector<float>> vectors(texts.size());
  {
    const std::scoped_lock lock(cache_->mutex);
    for (size_t i = 0; i < texts.size(); ++i) {
      const auto known = cache_->vectors.find(Hash64(texts[i]));
      if (known != cache_->vectors.end()) vectors[i] = known->second;
    }
  }
  std::vector<model::Sequence> sequences;
  const model::Tokenizer& tokenizer = encoder_.tokenizer();
  for (size_t i = 0; i < texts.size(); ++i) {
    if (vectors[i].empty()) {
      sequences.push_back(tokenizer.Single(tokenizer.Encode(texts[i], kMaxTokens)));
    }
  }
  DISCERN_ASSIGN(auto pooled,
                 encoder_.Run(sequences, {.pooling = model::Pooling::kMean}, deadline));
  const std::scoped_lock lock(cache_->mutex);
  if (cache_->vectors.size() >= kMaxCached) cache_->vectors.clear();
  for (size_t i = 0, next = 0; i < texts.size(); ++i) {
    if (!vectors[i].empty()) continue;
    vectors[i] = std::move(pooled[next++].values);
    cache_->vectors[Hash64(texts[i])] = vectors[i];
  }
  return vectors;
}

Status Meanings::Compare(std::string_view query, std::span<Candidate> candidates,
                         const Deadline& deadline) const {
  std::vector<std::string> texts;
  for (const Candidate& candidate : candidates) texts.push_back(Card(candidate));
  texts.emplace_back(query);
  DISCERN_ASSIGN(const auto vectors, Embed(texts, deadline));
  const std::vector<float>& asked = vectors.back();
  float mean = 0;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const float cosine =
        Dot(asked, vectors[i]) / std::sqrt(Dot(asked, asked) * Dot(vectors[i], vectors[i]));
    candidates[i].signals[Signal::kMeaning] = cosine;
    mean += cosine / static_cast<float>(candidates.size());
  }
  for (Candidate& candidate : candidates) candidate.signals[Signal::kMeaning] -= mean;
  return {};
}

}  // namespace discern::find
