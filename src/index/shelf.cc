#include "index/shelf.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <system_error>

#include "base/hash.h"

namespace discern::index {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".segment";
constexpr uint64_t kMaxCacheBytes = 2048 * kMiB;
constexpr std::chrono::days kMaxUnused(30);
// Any other file is a write under way or, once this old, one that a kill cut short.
constexpr std::chrono::hours kMaxWriteTime(1);

std::vector<Path> Children(const Path& folder) {
  std::vector<Path> children;
  std::error_code error;
  for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
    children.push_back(it->path());
  }
  std::ranges::sort(children);
  return children;
}

fs::file_time_type::duration Age(const Path& path) {
  std::error_code error;
  const auto written = fs::last_write_time(path, error);
  return error ? fs::file_time_type::duration() : fs::file_time_type::clock::now() - written;
}

}  // namespace

Shelf::Shelf(const Path& cache, const Path& root, std::string_view name) {
  if (cache.empty()) return;
  folder_ = cache / fmt::format("{}-{:016x}", name, Hash64(root.native()));
  std::error_code ignored;
  fs::last_write_time(folder_, fs::file_time_type::clock::now(), ignored);
}

std::vector<Shelf::Stored> Shelf::Load() const {
  std::vector<Stored> segments;
  std::error_code ignored;
  for (const Path& file : Children(folder_)) {
    if (file.extension() != kExtension) {
      if (Age(file) > kMaxWriteTime) fs::remove(file, ignored);
    } else if (auto segment = Segment::Open(file)) {
      segments.push_back({file, *std::move(segment)});
    } else if (segment.error().code == ErrorCode::kCorrupt) {
      fs::remove(file, ignored);
    }
  }
  return segments;
}

bool Shelf::Add(const Segment& segment) const {
  return !folder_.empty() &&
         ReplaceFile(folder_ / ToHex(RandomBytes(8)).append(kExtension), segment.bytes());
}

void Shelf::Remove(const Stored& stored) {
  std::error_code ignored;
  fs::remove(stored.file, ignored);
}

void Shelf::EvictOthers() const {
  std::vector<std::pair<fs::file_time_type::duration, Path>> shelves;
  for (const Path& shelf : Children(folder_.parent_path())) shelves.emplace_back(Age(shelf), shelf);
  std::ranges::sort(shelves);
  uint64_t total_bytes = 0;
  std::error_code error;
  for (const auto& [age, shelf] : shelves) {
    const std::vector<Path> files = Children(shelf);
    for (const Path& file : files) {
      if (const uint64_t size = fs::file_size(file, error); !error) total_bytes += size;
    }
    if (shelf == folder_ || (age <= kMaxUnused && total_bytes <= kMaxCacheBytes)) continue;
    for (const Path& file : files) {
      if (file.extension() == kExtension) fs::remove(file, error);
    }
    fs::remove(shelf, error);
  }
}

}  // namespace discern::index
