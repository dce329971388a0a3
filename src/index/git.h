#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "index/ignore_rules.h"

namespace discern::index {

// Whether git would leave `path`, absolute and not necessarily existing, out of a commit. False for
// a tracked file whatever the patterns say, and outside a work tree. Symbolic links are resolved
// first, so the answer is about the file that a write would reach. Does not run git.
[[nodiscard]] bool IsGitIgnored(const std::filesystem::path& path);

// A git work tree, read straight from its files. Safe to use from several threads.
class WorkTree {
 public:
  // The work tree whose top is exactly `folder`, or null.
  [[nodiscard]] static std::shared_ptr<const WorkTree> At(const std::filesystem::path& folder);
  // The innermost work tree that holds the canonical `path`, or null.
  [[nodiscard]] static std::shared_ptr<const WorkTree> Around(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& top() const { return top_; }
  // Made by `git worktree add`: a second copy of a project.
  [[nodiscard]] bool linked() const { return git_dir_ != common_dir_; }

  struct Verdict {
    bool ignored = false;
    // The rules in force in the entry's parent folder; null if there are none.
    std::shared_ptr<const IgnoreRules> rules;
  };
  // Applies the user's and the repository's excludes and every .gitignore above `path`, which is
  // from the top. Whether the entry is tracked is not considered.
  [[nodiscard]] Verdict Judge(std::string_view path, EntryType type) const;

  // Whether the file, or any file in the folder, is in git's index. `path` is from the top.
  [[nodiscard]] bool Tracks(std::string_view path, EntryType type) const;

 private:
  std::filesystem::path top_;
  std::filesystem::path git_dir_;
  std::filesystem::path common_dir_;
  mutable std::once_flag tracked_once_;
  mutable std::string tracked_bytes_;
  mutable std::vector<std::string_view> tracked_;  // Sorted views of tracked_bytes_.
};

// Layers the .gitignore of `folder`, whose path from the top is `base`, over `outer`.
[[nodiscard]] std::shared_ptr<const IgnoreRules> WithGitignore(
    std::shared_ptr<const IgnoreRules> outer, const std::filesystem::path& folder,
    std::string base);

}  // namespace discern::index
