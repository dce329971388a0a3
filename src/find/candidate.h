#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/deadline.h"
#include "find/query.h"
#include "find/shortlist.h"
#include "find/signals.h"
#include "index/outline.h"

namespace discern::find {

// A shortlisted file, read and weighed against the query.
struct Candidate {
  struct ScoredChunk {
    index::Chunk lines;
    float score = 0;
  };

  index::WalkedFile file;
  Signals signals;
  std::unique_ptr<const std::string> text;  // as on disk: not yet scrubbed
  std::vector<index::SourceLine> lines;     // views of `text`
  std::vector<float> line_scores;           // how much of the query each line holds
  std::vector<ScoredChunk> chunks;          // the best few, best first; empty for an empty file
};

// Reads the files of `entries` and sets every signal that needs no model. A file that can no
// longer be read is dropped. Sorted as by SortByScore.
std::vector<Candidate> Examine(const Path& root, const std::vector<Shortlist::Entry>& entries,
                               const Query& query, const Deadline& deadline);

// Best first, then by path.
void SortByScore(std::span<Candidate> candidates);

}  // namespace discern::find
