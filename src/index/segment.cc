#include "index/segment.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "base/descriptor.h"
#include "base/hash.h"

namespace discern::index {
namespace {

// Raise the version whenever the layout changes, or the terms that a text gives.
constexpr std::array<char, 8> kMagic = {'d', 's', 'c', 'i', 'd', 'x', '0', '1'};
constexpr size_t kPostingsPerBucket = 256;

struct Header {
  std::array<char, 8> magic;
  uint64_t checksum;  // of the documents and the table of buckets
  uint32_t documents;
  uint32_t buckets;
  uint64_t postings;
};

static_assert(sizeof(Header) == 32 && sizeof(Document) == 16 && sizeof(Posting) == 8);

// Views `count` records at the start of `rest`, and moves past them.
template <typename Record, typename Byte>
std::span<Record> Take(Byte*& rest, size_t count) {
  const std::span<Record> records(reinterpret_cast<Record*>(rest), count);
  rest += records.size_bytes();
  return records;
}

uint64_t Checksum(const void* begin, const void* end) {
  return Hash64({static_cast<const char*>(begin), static_cast<const char*>(end)});
}

uint32_t Checksum(std::span<const Posting> postings) {
  return static_cast<uint32_t>(Checksum(postings.data(), postings.data() + postings.size()));
}

size_t SizeOf(const Header& header) {
  return sizeof header + header.documents * sizeof(Document) +
         (header.buckets + header.postings) * sizeof(Posting);
}

}  // namespace

Segment Segment::Build(std::span<const Document> documents, std::span<const Posting> postings) {
  Header header = {
      .magic = kMagic,
      .checksum = 0,
      .documents = static_cast<uint32_t>(documents.size()),
      .buckets = static_cast<uint32_t>(std::bit_ceil(postings.size() / kPostingsPerBucket)),
      .postings = postings.size()};
  auto bytes = std::make_shared<std::string>(SizeOf(header), '\0');
  char* rest = bytes->data();
  Header& stored_header = Take<Header>(rest, 1).front();
  const auto stored_documents = Take<Document>(rest, documents.size());
  const auto buckets = Take<BucketEntry>(rest, header.buckets);
  const auto stored_postings = Take<Posting>(rest, postings.size());
  std::ranges::copy(documents, stored_documents.begin());

  // A counting sort: `end` is first a bucket's size, then its next free place.
  const uint32_t mask = header.buckets - 1;
  for (const Posting& posting : postings) ++buckets[posting.term & mask].end;
  uint32_t start = 0;
  for (BucketEntry& bucket : buckets) start += std::exchange(bucket.end, start);
  for (const Posting& posting : postings) {
    stored_postings[buckets[posting.term & mask].end++] = posting;
  }
  start = 0;
  for (BucketEntry& bucket : buckets) {
    bucket.checksum = Checksum(stored_postings.subspan(start, bucket.end - start));
    start = bucket.end;
  }
  header.checksum = Checksum(stored_documents.data(), stored_postings.data());
  stored_header = header;
  return Parse(bytes, *bytes).value();
}

Result<Segment> Segment::Open(const Path& file) {
  const Descriptor descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!descriptor || fstat(descriptor.get(), &status) != 0) {
    return Fail(ErrorCode::kIo, "cannot open an index segment");
  }
  const auto size = static_cast<size_t>(status.st_size);
  if (size == 0) return Parse(nullptr, "");
  void* address = mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor.get(), 0);
  if (address == MAP_FAILED) return Fail(ErrorCode::kIo, "cannot map an index segment");
  return Parse(std::shared_ptr<void>(address, [size](void* mapped) { munmap(mapped, size); }),
               {static_cast<const char*>(address), size});
}

Result<Segment> Segment::Parse(std::shared_ptr<const void> owner, std::string_view bytes) {
  const auto damaged = [] { return Fail(ErrorCode::kCorrupt, "an index segment is damaged"); };
  if (bytes.size() < sizeof(Header)) return damaged();
  const char* rest = bytes.data();
  const Header& header = Take<const Header>(rest, 1).front();
  if (header.magic != kMagic || !std::has_single_bit(header.buckets) ||
      header.postings > bytes.size() || SizeOf(header) != bytes.size()) {
    return damaged();
  }
  Segment segment;
  segment.owner_ = std::move(owner);
  segment.bytes_ = bytes;
  segment.documents_ = Take<const Document>(rest, header.documents);
  segment.buckets_ = Take<const BucketEntry>(rest, header.buckets);
  segment.postings_ = Take<const Posting>(rest, header.postings);
  if (Checksum(segment.documents_.data(), segment.postings_.data()) != header.checksum) {
    return damaged();
  }
  return segment;
}

std::optional<std::span<const Posting>> Segment::Bucket(size_t number) const {
  const size_t start = number == 0 ? 0 : buckets_[number - 1].end;
  const BucketEntry& bucket = buckets_[number];
  if (start > bucket.end || bucket.end > postings_.size()) return std::nullopt;
  const auto postings = postings_.subspan(start, bucket.end - start);
  if (Checksum(postings) != bucket.checksum) return std::nullopt;
  return postings;
}

}  // namespace discern::index
