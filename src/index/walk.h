#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/deadline.h"
#include "base/files.h"
#include "base/result.h"

namespace discern::index {

// Why an entry was left out. The numbers are stored in indexes: add new reasons before kCount.
enum class Skip : std::uint8_t {
  kNone,
  kIgnored,
  kDependencies,
  kWorktree,
  kSecret,
  kBinary,
  kGenerated,
  kOtherType,
  kTooLarge,
  kInvalidUtf8,
  kSymlink,
  kUnreadable,
  kCount,
};

// As replies show it, such as "too large".
std::string_view SkipName(Skip reason);

// Entries left out, by reason. A folder counts once, whatever it holds.
class SkipCounts {
 public:
  size_t& operator[](Skip reason) { return counts_.at(static_cast<size_t>(reason)); }
  // The reasons that occurred, each with its count.
  [[nodiscard]] std::vector<std::pair<Skip, size_t>> List() const;
  // "3 ignored, 1 binary", or "nothing".
  [[nodiscard]] std::string Describe() const;

 private:
  std::array<size_t, static_cast<size_t>(Skip::kCount)> counts_{};
};

struct WalkedFile {
  std::string path;  // from the root
  // A hash of the path, size, inode and times: it changes whenever the file does.
  uint64_t signature = 0;
  uint64_t size = 0;
  int64_t modified_ms = 0;
  // Changed so lately that a further change might leave its times as they are.
  bool unsettled = false;
};

struct WalkOptions {
  // Decides from a file's path alone; kNone keeps it. Secret files are left out regardless.
  Skip (*filter)(std::string_view path) = nullptr;
  // Further patterns to leave out, as in a .gitignore at the root.
  std::vector<std::string> exclude;
  uint64_t max_file_bytes = 4 * kMiB;
  // Past either of these the walk stops with kTooLarge.
  size_t max_files = 200'000;
  uint64_t max_total_bytes = 4096 * kMiB;
};

struct Listing {
  std::vector<WalkedFile> files;  // in no particular order
  SkipCounts skipped;
};

// Lists the regular files under the canonical folder `root` that git tracks or would add, without
// opening them. A .gitignore counts outside a repository too, and a root that is itself ignored is
// still listed. Symbolic links are never followed.
Result<Listing> Walk(const Path& root, const WalkOptions& options, const Deadline& deadline);

}  // namespace discern::index
