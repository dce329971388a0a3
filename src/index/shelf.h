#pragma once

#include <vector>

#include "base/files.h"
#include "index/segment.h"

namespace discern::index {

// The folder that holds one index's segments. Segments appear whole, under names that no other
// process uses, and never change, so nothing is locked. It is a cache: a segment that cannot be
// written or read costs only the time to index its files again.
class Shelf {
 public:
  struct Stored {
    Path file;
    Segment segment;
  };

  // The shelf named `name` for `root`, inside `cache`. With an empty `cache` it keeps nothing.
  Shelf(const Path& cache, const Path& root, std::string_view name);

  // Ordered by file name. Deletes the damaged ones.
  [[nodiscard]] std::vector<Stored> Load() const;
  // Safe to call from several threads. Returns whether the segment was stored.
  [[nodiscard]] bool Add(const Segment& segment) const;
  static void Remove(const Stored& stored);

  // Deletes other shelves of the cache that are long unused or, oldest first, past its size limit.
  void EvictOthers() const;

 private:
  Path folder_;
};

}  // namespace discern::index
