#pragma once

#include <string>
#include <vector>

#include "find/candidate.h"
#include "secrets/scrubber.h"

namespace discern::find {

struct QuotedLine {
  size_t number = 0;  // from 1
  std::string text;   // scrubbed, and cut if very long
};

// Quotes the lines of one candidate, with its secrets masked. They are sought in the whole file, as
// a line from the middle of a private key does not give itself away.
class Quoter {
 public:
  Quoter(const Candidate& candidate, const secrets::Scrubber& scrubber);

  // The lines of the best chunk that match best, with its definition, and one line from each other
  // chunk that is nearly as good. In the file's order.
  [[nodiscard]] std::vector<QuotedLine> MatchingLines(const Query& query) const;
  // The best chunk whole, up to about `limit` bytes.
  [[nodiscard]] std::string BestChunk(size_t limit) const;

 private:
  [[nodiscard]] std::string Masked(size_t line) const;

  const Candidate& candidate_;
  const secrets::Scrubber& scrubber_;
  std::vector<secrets::Finding> findings_;
};

}  // namespace discern::find
