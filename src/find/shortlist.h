#pragma once

#include <vector>

#include "base/deadline.h"
#include "base/result.h"
#include "find/query.h"
#include "find/signals.h"
#include "index/index.h"

namespace discern::find {

// What a search looked at.
struct Coverage {
  size_t files = 0;
  size_t matching = 0;  // hold the name that was asked for, or else any word of the query
  size_t read = 0;      // were new or changed, and so were indexed by this search
  index::SkipCounts skipped;
};

struct Shortlist {
  struct Entry {
    index::WalkedFile file;
    Signals signals;  // those of the path, and kText
  };

  std::vector<Entry> entries;  // best first
  Coverage coverage;
};

// Picks the `size` likeliest files from the index alone. Gives the concepts of `query` their final
// weights, and drops those that no file holds.
Result<Shortlist> MakeShortlist(const index::Corpus& corpus, Query& query, size_t size,
                                const Deadline& deadline);

}  // namespace discern::find
