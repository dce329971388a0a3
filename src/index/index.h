#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/deadline.h"
#include "base/files.h"
#include "base/result.h"
#include "index/terms.h"
#include "index/walk.h"

namespace discern::index {

// A way of indexing a folder: which files, and how each becomes terms.
struct Corpus {
  Path root;  // canonical
  // Where all indexes are kept. If it is empty or cannot be written, every file is read each time.
  Path cache;
  // Tells this index from others of the same root. Change it when `analyze` changes.
  std::string name;
  WalkOptions walk;
  // Counts a file's terms, or says why the file is left out. Called from several threads. The
  // answer is kept until the file changes, except kUnreadable, which is tried again each time.
  std::function<Skip(const WalkedFile& file, WordReader& reader, TermCounts& counts)> analyze;
};

struct Occurrence {
  uint32_t file = 0;  // a position in Matches::files
  uint32_t count = 0;
};

struct Matches {
  std::vector<WalkedFile> files;                     // every file searched, in no particular order
  std::vector<uint32_t> lengths;                     // of each file, in terms
  std::vector<std::vector<Occurrence>> occurrences;  // of each term asked for
  SkipCounts skipped;
  size_t files_read = 0;  // new or changed since the last call
};

// Brings the index up to date with the disk, then looks up `terms`. Damaged parts are rebuilt.
// Threads and processes may call this at once, and work done before a kill or a timeout is kept.
Result<Matches> LookUp(const Corpus& corpus, std::span<const Term> terms, const Deadline& deadline);

// The canonical form of `folder`, or an error that says why it cannot be searched.
Result<Path> ResolveRoot(const Path& folder);

}  // namespace discern::index
