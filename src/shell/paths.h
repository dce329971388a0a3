#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shell/effects.h"

namespace discern::shell {

enum class LastLink : std::uint8_t { kFollow, kKeep };
enum class Secrecy : std::uint8_t { kNone, kLikely, kCertain };

// The file system as one command sees it. Paths are absolute unless said otherwise.
class Paths {
 public:
  explicit Paths(const Surroundings& surroundings);

  [[nodiscard]] const std::string& workspace() const { return workspace_; }
  [[nodiscard]] const std::string& home() const { return home_; }

  // Resolves `..` and links in `path`, taken from the resolved `directory` if it is relative.
  // Neither needs to exist.
  [[nodiscard]] std::string Resolve(std::string_view directory, std::string_view path,
                                    LastLink last_link = LastLink::kFollow) const;

  // Notes a link that the command itself makes.
  void AddLink(std::string path, std::string target) {
    links_[std::move(path)] = std::move(target);
  }

  // What a glob matches now, or nothing once this command has listed too many files.
  [[nodiscard]] std::optional<std::vector<std::string>> Glob(std::string_view pattern);

  [[nodiscard]] Place PlaceOf(std::string_view path) const;
  [[nodiscard]] Secrecy SecrecyOf(std::string_view path) const;
  [[nodiscard]] bool IsProtected(std::string_view path) const;
  [[nodiscard]] bool HoldsProtected(std::string_view folder) const;
  [[nodiscard]] bool IsHome(std::string_view path) const;

  // Whether `path` fits a pattern of the named list in paths.txt.
  [[nodiscard]] bool IsListed(std::string_view list, std::string_view path) const;

  // Relative to the workspace or to `~` where possible.
  [[nodiscard]] std::string Brief(std::string_view path) const;

 private:
  [[nodiscard]] std::optional<std::string> LinkTarget(const std::string& path, bool& exists) const;

  const Surroundings& surroundings_;
  std::map<std::string, std::string> links_;
  std::string workspace_;
  std::string home_;
  int entries_listed_ = 0;
};

// True also for `folder` itself.
[[nodiscard]] bool IsUnder(std::string_view path, std::string_view folder);
[[nodiscard]] std::string_view BaseName(std::string_view path);
[[nodiscard]] std::string_view DirectoryName(std::string_view path);
[[nodiscard]] bool Exists(const std::string& path);
[[nodiscard]] bool IsDirectory(const std::string& path);

}  // namespace discern::shell
