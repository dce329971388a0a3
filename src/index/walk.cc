#include "index/walk.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <iterator>
#include <memory>
#include <system_error>
#include <utility>

#include "base/dates.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "index/file_kinds.h"
#include "index/git.h"

namespace discern::index {
namespace {

// More threads than this only contend for the kernel's locks.
constexpr size_t kMaxThreads = 8;
// Folders and skipped entries cost time as well, so they have a looser limit of their own.
constexpr size_t kEntriesPerFile = 5;

struct Folder {
  std::string path;  // from the root: empty, or ending in a slash
  std::string base;  // the same, from the top of the work tree
  std::shared_ptr<const WorkTree> tree;
  std::shared_ptr<const IgnoreRules> rules;
  bool tracked_only = false;  // ignored, and entered only for the files that git tracks in it
};

struct Entry {
  std::string name;
  unsigned char type = DT_UNKNOWN;
};

struct Found {
  Listing listing;
  std::vector<Folder> folders;
};

int64_t ToMs(const timespec& time) { return time.tv_sec * 1000 + time.tv_nsec / 1'000'000; }

WalkedFile Describe(std::string path, const struct stat& status, int64_t now_ms) {
#ifdef __APPLE__
  const timespec modified = status.st_mtimespec;
  const timespec changed = status.st_ctimespec;
#else
  const timespec modified = status.st_mtim;
  const timespec changed = status.st_ctim;
#endif
  const std::array<int64_t, 6> facts = {status.st_size,  static_cast<int64_t>(status.st_ino),
                                        modified.tv_sec, modified.tv_nsec,
                                        changed.tv_sec,  changed.tv_nsec};
  const uint64_t signature =
      Hash64(path, Hash64({reinterpret_cast<const char*>(facts.data()), sizeof facts}));
  // File times advance by kernel ticks, or on some file systems by two seconds.
  const int64_t tick_ms = changed.tv_nsec == 0 ? 2000 : 20;
  return {.path = std::move(path),
          .signature = signature,
          .size = static_cast<uint64_t>(status.st_size),
          .modified_ms = ToMs(modified),
          .unsettled = std::abs(now_ms - ToMs(changed)) <= tick_ms};
}

std::vector<Entry> ReadEntries(DIR* stream) {
  std::vector<Entry> entries;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no two threads share a stream.
  while (const dirent* entry = readdir(stream)) {
    const std::string_view name = static_cast<const char*>(entry->d_name);
    if (name == "." || name == "..") continue;
    entries.push_back({std::string(name), entry->d_type});
    struct stat status{};
    if (entry->d_type == DT_UNKNOWN &&
        fstatat(dirfd(stream), name.data(), &status, AT_SYMLINK_NOFOLLOW) == 0) {
      entries.back().type = IFTODT(status.st_mode);
    }
  }
  return entries;
}

bool Holds(const std::vector<Entry>& entries, std::string_view name) {
  return std::ranges::any_of(entries, [&](const Entry& entry) { return entry.name == name; });
}

class Walker {
 public:
  Walker(const Path& root, const WalkOptions& options)
      : root_(root),
        options_(options),
        excluded_(IgnoreRules::Layer(nullptr, "", Join(options.exclude, "\n"))) {}

  [[nodiscard]] bool PastLimit() const {
    return files_ > options_.max_files || entries_ > kEntriesPerFile * options_.max_files ||
           bytes_ > options_.max_total_bytes;
  }

  Found Visit(Folder folder) {
    Found found;
    const Path location = root_ / folder.path;
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(location.c_str()), closedir);
    if (!stream) {
      ++found.listing.skipped[Skip::kUnreadable];
      return found;
    }
    const std::vector<Entry> entries = ReadEntries(stream.get());
    entries_ += entries.size();
    if (const Skip reason = Enter(folder, location, entries); reason != Skip::kNone) {
      ++found.listing.skipped[reason];
      return found;
    }
    found.listing.files.reserve(entries.size());
    const int64_t now_ms = NowMs();
    for (const Entry& entry : entries) {
      if (IsVersionControlFolder(entry.name)) continue;
      const Skip reason = entry.type == DT_DIR
                              ? AddFolder(folder, entry, found)
                              : AddFile(folder, entry, dirfd(stream.get()), now_ms, found);
      if (reason != Skip::kNone) ++found.listing.skipped[reason];
    }
    files_ += found.listing.files.size();
    for (const WalkedFile& file : found.listing.files) bytes_ += file.size;
    return found;
  }

 private:
  // Takes in what the folder's own entries say about it.
  static Skip Enter(Folder& folder, const Path& location, const std::vector<Entry>& entries) {
    if (!folder.path.empty()) {
      if (Holds(entries, "pyvenv.cfg") || Holds(entries, "CACHEDIR.TAG")) {
        return Skip::kDependencies;
      }
      if (auto nested = Holds(entries, ".git") ? WorkTree::At(location) : nullptr) {
        if (nested->linked() && folder.tree) return Skip::kWorktree;
        folder.rules = nested->Judge("", EntryType::kDirectory).rules;
        folder.tree = std::move(nested);
        folder.base.clear();
      }
    }
    if (Holds(entries, ".gitignore")) {
      folder.rules = WithGitignore(folder.rules, location, folder.base);
    }
    return Skip::kNone;
  }

  static bool GitIgnores(const Folder& folder, const std::string& name, EntryType type) {
    return folder.tracked_only || (folder.rules && folder.rules->Ignores(folder.base + name, type));
  }

  static bool GitTracks(const Folder& folder, const std::string& name, EntryType type) {
    return folder.tree && folder.tree->Tracks(folder.base + name, type);
  }

  Skip AddFolder(const Folder& folder, const Entry& entry, Found& found) const {
    constexpr EntryType kType = EntryType::kDirectory;
    const std::string path = folder.path + entry.name;
    const bool ignored = GitIgnores(folder, entry.name, kType);
    if (ignored && !GitTracks(folder, entry.name, kType)) return Skip::kIgnored;
    if (excluded_ && excluded_->Ignores(path, kType)) return Skip::kIgnored;
    if (IsDependencyFolder(entry.name)) return Skip::kDependencies;
    if (IsSecretFolder(entry.name)) return Skip::kSecret;
    if (!IsValidUtf8(entry.name)) return Skip::kInvalidUtf8;
    found.folders.push_back(
        {path + '/', folder.base + entry.name + '/', folder.tree, folder.rules, ignored});
    return Skip::kNone;
  }

  Skip AddFile(const Folder& folder, const Entry& entry, int descriptor, int64_t now_ms,
               Found& found) const {
    constexpr EntryType kType = EntryType::kFile;
    std::string path = folder.path + entry.name;
    if (GitIgnores(folder, entry.name, kType) && !GitTracks(folder, entry.name, kType)) {
      return Skip::kIgnored;
    }
    if (excluded_ && excluded_->Ignores(path, kType)) return Skip::kIgnored;
    if (entry.type == DT_LNK) return Skip::kSymlink;
    if (IsSecretFile(entry.name)) return Skip::kSecret;
    if (!IsValidUtf8(entry.name)) return Skip::kInvalidUtf8;
    if (options_.filter != nullptr) {
      if (const Skip reason = options_.filter(path); reason != Skip::kNone) return reason;
    }
    struct stat status{};
    if (fstatat(descriptor, entry.name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(status.st_mode)) {
      return Skip::kUnreadable;
    }
    if (std::cmp_greater(status.st_size, options_.max_file_bytes)) return Skip::kTooLarge;
    found.listing.files.push_back(Describe(std::move(path), status, now_ms));
    return Skip::kNone;
  }

  const Path& root_;
  const WalkOptions& options_;
  std::shared_ptr<const IgnoreRules> excluded_;
  std::atomic<size_t> entries_ = 0;
  std::atomic<size_t> files_ = 0;
  std::atomic<uint64_t> bytes_ = 0;
};

Folder RootFolder(const Path& root) {
  Folder folder;
  const auto tree = WorkTree::Around(root);
  if (!tree) return folder;
  const std::string from_top =
      root == tree->top() ? "" : root.lexically_relative(tree->top()).string();
  WorkTree::Verdict verdict = tree->Judge(from_top, EntryType::kDirectory);
  if (verdict.ignored) return folder;
  folder.base = from_top.empty() ? "" : from_top + '/';
  folder.tree = tree;
  folder.rules = std::move(verdict.rules);
  return folder;
}

}  // namespace

std::string_view SkipName(Skip reason) {
  constexpr std::array<std::string_view, static_cast<size_t>(Skip::kCount)> kNames = {
      "",          "ignored",    "dependencies", "worktree",  "secret",  "binary",
      "generated", "other type", "too large",    "not UTF-8", "symlink", "unreadable"};
  return kNames.at(static_cast<size_t>(reason));
}

std::vector<std::pair<Skip, size_t>> SkipCounts::List() const {
  std::vector<std::pair<Skip, size_t>> list;
  for (size_t i = 0; i < counts_.size(); ++i) {
    if (counts_.at(i) > 0) list.emplace_back(static_cast<Skip>(i), counts_.at(i));
  }
  return list;
}

std::string SkipCounts::Describe() const {
  std::vector<std::string> parts;
  for (const auto& [reason, count] : List()) {
    parts.push_back(fmt::format("{} {}", count, SkipName(reason)));
  }
  return parts.empty() ? "nothing" : Join(parts, ", ");
}

Result<Listing> Walk(const Path& root, const WalkOptions& options, const Deadline& deadline) {
  if (access(root.c_str(), R_OK | X_OK) != 0) {
    return Fail(ErrorCode::kIo, "cannot read the folder {}: {}", OneLine(root.string()),
                std::generic_category().message(errno));
  }
  Walker walker(root, options);
  Listing listing;
  // Level by level, so that no depth of nesting can exhaust the stack.
  for (std::vector<Folder> level = {RootFolder(root)}; !level.empty();) {
    std::vector<Found> results(level.size());
    ParallelFor(level.size(), std::min(ProcessorCount(), kMaxThreads), [&](size_t i) {
      if (!walker.PastLimit() && !deadline.Expired())
        results[i] = walker.Visit(std::move(level[i]));
    });
    DISCERN_TRY(deadline.Check("listing files"));
    if (walker.PastLimit()) {
      return Fail(ErrorCode::kTooLarge,
                  "{} is too large to search (over {} files or {} MB); choose a folder inside it",
                  OneLine(root.string()), options.max_files, options.max_total_bytes / kMiB);
    }
    level.clear();
    for (Found& found : results) {
      std::ranges::move(found.folders, std::back_inserter(level));
      std::ranges::move(found.listing.files, std::back_inserter(listing.files));
      for (const auto& [reason, count] : found.listing.skipped.List()) {
        listing.skipped[reason] += count;
      }
    }
  }
  return listing;
}

}  // namespace discern::index
