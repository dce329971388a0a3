#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "screen/screen.h"
#include "screen/sentences.h"

namespace discern::screen {

// A stretch of a text on its way through the cascade. It is read with a margin on both sides, so
// that a sentence at its edge is seen whole and among its neighbours.
class Section {
 public:
  // Runs the first stage on the stretch of `text` that starts at `begin`.
  Section(std::string_view text, size_t begin, const Options& options);

  [[nodiscard]] size_t end() const { return end_; }
  // What the encoder should read. The views last as long as the section.
  [[nodiscard]] std::vector<std::string_view> Doubts() const;

  // Adds to `report`, given the encoder's reading of each doubt, or of none if it is absent.
  void Conclude(std::span<const Intents> readings, Report& report) const;

 private:
  struct Doubt {
    size_t sentence = 0;
    std::vector<float> features;
    float score = 0;
  };

  [[nodiscard]] std::optional<Finding> Judge(const Doubt& doubt, const Intents* reading) const;
  [[nodiscard]] Range PassageAround(size_t index, Verdict verdict) const;

  std::string_view window_;  // The stretch and its margins; ranges in `sentences_` count from here.
  size_t window_begin_ = 0;
  size_t end_ = 0;
  size_t judged_ = 0;
  std::vector<Sentence> sentences_;
  std::vector<Doubt> doubts_;
  std::vector<Finding> by_rule_;
};

}  // namespace discern::screen
