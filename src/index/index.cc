#include "index/index.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <mutex>
#include <system_error>
#include <utility>

#include "base/parallel.h"
#include "base/utf8.h"
#include "index/flat_map.h"
#include "index/segment.h"
#include "index/shelf.h"

namespace discern::index {
namespace {

constexpr uint32_t kNoFile = std::numeric_limits<uint32_t>::max();
constexpr size_t kMaxThreads = 8;
constexpr size_t kFilesPerThread = 8;
// Bounds both a thread's memory and the work that a kill can lose.
constexpr size_t kSegmentPostings = size_t{1} << 20U;
constexpr size_t kMaxSmallSegments = 8;

// Documents and postings on their way into a segment.
struct Draft {
  std::vector<Document> documents;
  std::vector<Posting> postings;
  std::vector<uint32_t> files;  // of each document: a position in the listing
};

// The postings of each term, or nothing if one of their buckets is damaged.
std::optional<std::vector<std::span<const Posting>>> BucketsOf(const Segment& segment,
                                                               std::span<const Term> terms) {
  std::vector<std::span<const Posting>> buckets;
  for (const Term term : terms) {
    const auto bucket = segment.Bucket(segment.BucketOf(term));
    if (!bucket) return std::nullopt;
    buckets.push_back(*bucket);
  }
  return buckets;
}

// One call of LookUp: every listed file is either claimed by a stored document or read.
class Refresh {
 public:
  Refresh(const Corpus& corpus, const Shelf& shelf, std::span<const Term> terms, Listing listing)
      : corpus_(corpus),
        shelf_(shelf),
        terms_(terms),
        listing_(std::move(listing)),
        by_signature_(listing_.files.size()),
        documents_(listing_.files.size(), std::nullopt),
        occurrences_(terms.size()) {
    for (uint32_t i = 0; i < listing_.files.size(); ++i) {
      by_signature_[listing_.files[i].signature] = i;
    }
  }

  // Returns the file of each document, kNoFile where it is out of date or another segment has it.
  // A damaged segment gets no file at all.
  std::vector<uint32_t> Claim(const Segment& segment) {
    std::vector<uint32_t> files(segment.documents().size(), kNoFile);
    const auto buckets = BucketsOf(segment, terms_);
    if (!buckets) return files;
    for (size_t i = 0; i < files.size(); ++i) {
      const uint32_t* file = by_signature_.Find(segment.documents()[i].signature);
      if (file == nullptr || documents_[*file]) continue;
      files[i] = *file;
      documents_[*file] = segment.documents()[i];
    }
    Collect(*buckets, files);
    return files;
  }

  // Indexes the files that no segment claimed, and returns how many they were.
  size_t ReadTheRest(const Deadline& deadline) {
    std::vector<uint32_t> unread;
    for (uint32_t i = 0; i < documents_.size(); ++i) {
      if (!documents_[i]) unread.push_back(i);
    }
    const size_t threads = std::min(
        {ProcessorCount(), kMaxThreads, (unread.size() + kFilesPerThread - 1) / kFilesPerThread});
    std::atomic<size_t> next = 0;
    ParallelFor(threads, threads, [&](size_t) {
      WordReader reader;
      TermCounts counts;
      Draft draft;
      for (size_t i = next++; i < unread.size() && !deadline.Expired(); i = next++) {
        Read(unread[i], reader, counts, draft);
        if (draft.postings.size() >= kSegmentPostings * 9 / 10) Publish(draft);
      }
      Publish(draft);
    });
    return unread.size();
  }

  Matches Finish() && {
    Matches matches = {.occurrences = std::move(occurrences_), .skipped = listing_.skipped};
    std::vector<uint32_t> positions(documents_.size(), kNoFile);
    matches.files.reserve(documents_.size());
    for (size_t i = 0; i < documents_.size(); ++i) {
      const Document document = documents_[i].value_or(Document());
      if (document.skip != 0) {
        ++matches.skipped[static_cast<Skip>(document.skip)];
        continue;
      }
      positions[i] = static_cast<uint32_t>(matches.files.size());
      matches.files.push_back(std::move(listing_.files[i]));
      matches.lengths.push_back(document.length);
    }
    for (auto& occurrences : matches.occurrences) {
      for (Occurrence& occurrence : occurrences) occurrence.file = positions[occurrence.file];
    }
    return matches;
  }

 private:
  void Collect(const std::vector<std::span<const Posting>>& buckets,
               const std::vector<uint32_t>& files) {
    for (size_t i = 0; i < terms_.size(); ++i) {
      for (const Posting& posting : buckets[i]) {
        if (posting.term == terms_[i] && files.at(posting.document) != kNoFile) {
          occurrences_[i].push_back({files[posting.document], posting.count});
        }
      }
    }
  }

  void Read(uint32_t position, WordReader& reader, TermCounts& counts, Draft& draft) {
    const WalkedFile& file = listing_.files[position];
    counts.Clear();
    const Skip skip = corpus_.analyze(file, reader, counts);
    // A signature of zero matches no file, so this one is read again next time.
    const bool lasting = !file.unsettled && skip != Skip::kUnreadable;
    const Document document = {.signature = lasting ? file.signature : 0,
                               .length = counts.length(),
                               .skip = static_cast<uint32_t>(skip)};
    documents_[position] = document;
    if (skip == Skip::kUnreadable) return;
    if (skip == Skip::kNone) {
      for (const auto& [term, count] : counts.entries()) {
        draft.postings.push_back({term, static_cast<uint32_t>(draft.documents.size()),
                                  std::min(count, Posting::kMaxCount)});
      }
    }
    draft.documents.push_back(document);
    draft.files.push_back(position);
  }

  void Publish(Draft& draft) {
    if (draft.documents.empty()) return;
    const Segment segment = Segment::Build(draft.documents, draft.postings);
    std::ignore = shelf_.Add(segment);
    if (const auto buckets = BucketsOf(segment, terms_)) {
      const std::scoped_lock lock(occurrences_mutex_);
      Collect(*buckets, draft.files);
    }
    draft.documents.clear();
    draft.postings.clear();
    draft.files.clear();
  }

  const Corpus& corpus_;
  const Shelf& shelf_;
  std::span<const Term> terms_;
  Listing listing_;
  FlatMap<uint64_t, uint32_t> by_signature_;
  std::vector<std::optional<Document>> documents_;  // of each file
  std::mutex occurrences_mutex_;
  std::vector<std::vector<Occurrence>> occurrences_;
};

struct Claimed {
  const Shelf::Stored* stored = nullptr;
  std::vector<uint32_t> files;
};

// Copies the documents still in use, unless the segment proves damaged.
void CopyLive(const Claimed& claimed, Draft& draft) {
  const Segment& segment = claimed.stored->segment;
  const size_t documents_before = draft.documents.size();
  const size_t postings_before = draft.postings.size();
  std::vector<uint32_t> renumbered(claimed.files.size(), kNoFile);
  for (size_t i = 0; i < claimed.files.size(); ++i) {
    if (claimed.files[i] == kNoFile) continue;
    renumbered[i] = static_cast<uint32_t>(draft.documents.size());
    draft.documents.push_back(segment.documents()[i]);
  }
  for (size_t number = 0; number < segment.bucket_count(); ++number) {
    const auto bucket = segment.Bucket(number);
    if (!bucket) {
      draft.documents.resize(documents_before);
      draft.postings.resize(postings_before);
      return;
    }
    for (const Posting& posting : *bucket) {
      const uint32_t document = renumbered.at(posting.document);
      if (document != kNoFile) draft.postings.push_back({posting.term, document, posting.count});
    }
  }
}

// Deletes dead segments, and merges those that are mostly dead or small and many. No file is read.
void Compact(const Shelf& shelf, const std::vector<Claimed>& segments) {
  std::vector<const Claimed*> to_merge;
  std::vector<const Claimed*> small;
  for (const Claimed& claimed : segments) {
    const auto dead = static_cast<size_t>(std::ranges::count(claimed.files, kNoFile));
    if (dead == claimed.files.size()) {
      Shelf::Remove(*claimed.stored);
    } else if (2 * dead > claimed.files.size()) {
      to_merge.push_back(&claimed);
    } else if (claimed.stored->segment.posting_count() < kSegmentPostings / 4) {
      small.push_back(&claimed);
    }
  }
  if (small.size() > kMaxSmallSegments) to_merge.insert(to_merge.end(), small.begin(), small.end());
  for (size_t next = 0; next < to_merge.size();) {
    const size_t first = next;
    Draft draft;
    while (next < to_merge.size() && draft.postings.size() < kSegmentPostings / 2) {
      CopyLive(*to_merge[next++], draft);
    }
    if (!shelf.Add(Segment::Build(draft.documents, draft.postings))) return;
    for (size_t i = first; i < next; ++i) Shelf::Remove(*to_merge[i]->stored);
  }
}

}  // namespace

Result<Matches> LookUp(const Corpus& corpus, std::span<const Term> terms,
                       const Deadline& deadline) {
  const Shelf shelf(corpus.cache, corpus.root, corpus.name);
  // Loaded before the walk, so that no segment can be newer than the listing and be taken for dead.
  const std::vector<Shelf::Stored> stored = shelf.Load();
  DISCERN_ASSIGN(Listing listing, Walk(corpus.root, corpus.walk, deadline));
  Refresh refresh(corpus, shelf, terms, std::move(listing));
  std::vector<Claimed> claimed;
  claimed.reserve(stored.size());
  for (const Shelf::Stored& one : stored) claimed.push_back({&one, refresh.Claim(one.segment)});
  const size_t files_read = refresh.ReadTheRest(deadline);
  DISCERN_TRY(deadline.Check("indexing"));
  Compact(shelf, claimed);
  if (stored.empty()) shelf.EvictOthers();
  Matches matches = std::move(refresh).Finish();
  matches.files_read = files_read;
  return matches;
}

Result<Path> ResolveRoot(const Path& folder) {
  std::error_code error;
  Path root = std::filesystem::canonical(folder, error);
  if (error) {
    return Fail(ErrorCode::kNotFound, "cannot search {}: {}", OneLine(folder.string()),
                error.message());
  }
  if (!std::filesystem::is_directory(root, error)) {
    return Fail(ErrorCode::kInvalid, "cannot search {}: it is not a folder",
                OneLine(folder.string()));
  }
  return root;
}

}  // namespace discern::index
