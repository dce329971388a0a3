#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/result.h"
#include "index/terms.h"
#include "index/walk.h"

namespace discern::index {

// One version of one file. Neither its path nor any of its text is stored.
struct Document {
  uint64_t signature = 0;  // as in WalkedFile
  uint32_t length = 0;     // in terms
  uint32_t skip = 0;       // a Skip, so that a binary file is not opened again either
};

struct Posting {
  static constexpr uint32_t kMaxCount = 255;

  Term term;
  uint32_t document : 24;
  uint32_t count : 8;
};

// An immutable part of an index: some documents, and their postings in buckets by term. Each bucket
// has its own checksum, so a query verifies all that it reads and reads little. The layout is in
// docs/find.md.
class Segment {
 public:
  // `postings` refer to `documents` by position.
  static Segment Build(std::span<const Document> documents, std::span<const Posting> postings);
  // Fails with kCorrupt for a damaged file, or one of another format version.
  static Result<Segment> Open(const Path& file);

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::span<const Document> documents() const { return documents_; }
  [[nodiscard]] size_t posting_count() const { return postings_.size(); }
  [[nodiscard]] size_t bucket_count() const { return buckets_.size(); }

  // The postings of all terms that share a bucket, or nothing if they are damaged.
  [[nodiscard]] std::optional<std::span<const Posting>> Bucket(size_t number) const;
  [[nodiscard]] size_t BucketOf(Term term) const { return term & (buckets_.size() - 1); }

 private:
  struct BucketEntry {
    uint32_t end = 0;
    uint32_t checksum = 0;
  };

  static Result<Segment> Parse(std::shared_ptr<const void> owner, std::string_view bytes);

  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
  std::span<const Document> documents_;
  std::span<const BucketEntry> buckets_;
  std::span<const Posting> postings_;
};

}  // namespace discern::index
