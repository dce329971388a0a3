#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/deadline.h"
#include "base/result.h"
#include "text/passages.h"

namespace discern::model {
class CrossEncoder;
}

namespace discern::judge {

struct Page {
  std::string_view url;
  std::string_view title;
  std::string_view text;
  std::span<const text::Passage> passages;
};

struct PassageScore {
  double rank = 0;              // orders the passages of all pages; the scale is logarithmic
  double relevance = 0;         // 0 to 1: whether it bears on the question, whatever the others do
  double lexical = 0;           // BM25, as a share of the best passage's
  std::optional<double> skim;   // the small model's logit, if it read the passage
  std::optional<double> model;  // the large model's
};

struct PageScore {
  // False when neither words nor models can tell, as for a page in another script than the
  // question.
  bool judged = true;
  double rank = 0;                     // of its best passage
  double relevance = 0;                // 0 to 1
  std::vector<PassageScore> passages;  // one for each; those that are not content stay 0
};

// Both, or neither for lexical ranking. They must share a vocabulary.
struct RelevanceModels {
  const model::CrossEncoder* skim = nullptr;
  const model::CrossEncoder* close = nullptr;
};

// The embedded relevance judge. BM25 reads everything, a small cross-encoder the most promising
// part, and a larger one what is still in the running, so model time is bounded for any input.
// A passage's position in its page plays no part.
Result<std::vector<PageScore>> ScoreRelevance(std::string_view question,
                                              std::span<const Page> pages,
                                              const RelevanceModels& models,
                                              const Deadline& deadline);

}  // namespace discern::judge
