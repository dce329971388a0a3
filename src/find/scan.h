#pragma once

#include <vector>

#include "find/candidate.h"
#include "index/flat_map.h"
#include "index/terms.h"

namespace discern::find {

// What to look for in a file: the variants of a query's concepts, and the names of other files.
class Watchlist {
 public:
  struct Meaning {
    uint32_t concept_number = 0;
    float strength = 0;
  };
  struct Entry {
    std::vector<Meaning> meanings;
    float strength = 0;            // the greatest of them
    std::vector<uint32_t> naming;  // the files that go by this name
  };

  Watchlist(const Query& query, std::span<const index::Term> file_names);

  [[nodiscard]] const Entry* Find(index::Term term) const { return entries_.Find(term); }
  [[nodiscard]] bool HasTrigram(index::Term trigram) const {
    return trigrams_.Find(trigram) != nullptr;
  }
  [[nodiscard]] const Query& query() const { return query_; }
  [[nodiscard]] size_t file_count() const { return file_count_; }

 private:
  const Query& query_;
  size_t file_count_;
  index::FlatMap<index::Term, Entry> entries_;
  index::FlatMap<index::Term, bool> trigrams_;
};

// What only matters beside the other candidates.
struct Uses {
  std::vector<float> concepts;  // how often the file uses each
  std::vector<float> files;     // how often its code names each file of the watchlist
};

// Goes through a candidate's lines once. Sets its line scores, its chunks and the signals that
// depend on this file alone.
Uses Scan(const Watchlist& watchlist, index::WordReader& reader, Candidate& candidate);

}  // namespace discern::find
