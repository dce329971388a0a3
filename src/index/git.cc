#include "index/git.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <system_error>
#include <utility>

#include "base/files.h"
#include "base/strings.h"

namespace discern::index {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxSettingsBytes = 4 * kMiB;
constexpr size_t kMaxGitIndexBytes = 512 * kMiB;

// Empty for anything but a regular file: opening a pipe would block for ever.
std::string ReadIfPresent(const Path& path, size_t limit = kMaxSettingsBytes) {
  std::error_code error;
  return fs::is_regular_file(path, error) ? ReadFile(path, limit).value_or("") : "";
}

// The last value of `section.key` in a git configuration file. Includes are not followed.
std::optional<std::string> ConfigValue(const Path& file, std::string_view section,
                                       std::string_view key) {
  const std::string text = ReadIfPresent(file);
  std::optional<std::string> value;
  bool in_section = false;
  for (std::string_view line : SplitLines(text)) {
    line = Trim(line);
    if (line.starts_with('[')) {
      in_section = EqualsIgnoringCase(line.substr(1, line.find(']') - 1), section);
      continue;
    }
    const size_t equals = line.find('=');
    if (!in_section || equals == std::string_view::npos ||
        !EqualsIgnoringCase(Trim(line.substr(0, equals)), key)) {
      continue;
    }
    line = Trim(line.substr(equals + 1));
    value = line.starts_with('"') ? line.substr(1, line.find('"', 1) - 1)
                                  : Trim(line.substr(0, line.find_first_of("#;")));
  }
  return value;
}

Path UserExcludesFile(const Path& common_dir) {
  const Path user_folder = XdgFolder("XDG_CONFIG_HOME", ".config") / "git";
  for (const Path& file :
       {common_dir / "config", HomeFolder() / ".gitconfig", user_folder / "config"}) {
    if (auto value = ConfigValue(file, "core", "excludesFile")) return ExpandHome(*value);
  }
  return user_folder / "ignore";
}

uint32_t BigEndian(std::string_view bytes) {
  uint32_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<uint8_t>(byte);
  return number;
}

// The paths in git's index, versions 2 to 4 (gitformat-index), each ended by a NUL.
std::string TrackedPaths(std::string_view bytes, size_t hash_size) {
  constexpr size_t kHeaderSize = 12;
  constexpr size_t kStatSize = 40;
  constexpr uint32_t kExtendedFlag = 0x4000;
  if (bytes.size() < kHeaderSize || !bytes.starts_with("DIRC")) return "";
  const bool prefix_compressed = BigEndian(bytes.substr(4, 4)) == 4;
  std::string paths;
  std::string path;
  size_t entry = kHeaderSize;
  for (uint32_t left = BigEndian(bytes.substr(8, 4)); left > 0; --left) {
    size_t at = entry + kStatSize + hash_size;
    if (at + 4 >= bytes.size()) break;
    at += (BigEndian(bytes.substr(at, 2)) & kExtendedFlag) != 0 ? 4 : 2;
    size_t dropped = path.size();
    if (prefix_compressed) {
      dropped = static_cast<uint8_t>(bytes[at]) & 0x7FU;
      while ((static_cast<uint8_t>(bytes[at]) & 0x80U) != 0 && at + 1 < bytes.size()) {
        ++at;
        dropped = (dropped + 1) << 7U | (static_cast<uint8_t>(bytes[at]) & 0x7FU);
      }
      ++at;
    }
    const size_t end = bytes.find('\0', at);
    if (end == std::string_view::npos || dropped > path.size()) break;
    path.resize(path.size() - dropped);
    path += bytes.substr(at, end - at);
    paths.append(path).push_back('\0');
    entry = prefix_compressed ? end + 1 : entry + (end - entry + 8) / 8 * 8;
  }
  return paths;
}

}  // namespace

std::shared_ptr<const IgnoreRules> WithGitignore(std::shared_ptr<const IgnoreRules> outer,
                                                 const Path& folder, std::string base) {
  const Path file = folder / ".gitignore";
  std::error_code error;
  if (fs::is_symlink(file, error)) return outer;  // Git does not follow it either.
  return IgnoreRules::Layer(std::move(outer), std::move(base), ReadIfPresent(file));
}

std::shared_ptr<const WorkTree> WorkTree::At(const Path& folder) {
  constexpr std::string_view kPointer = "gitdir:";
  Path git_dir = folder / ".git";
  if (const std::string pointer = ReadIfPresent(git_dir); pointer.starts_with(kPointer)) {
    git_dir = folder / Trim(std::string_view(pointer).substr(kPointer.size()));
  }
  std::error_code error;
  if (!fs::exists(git_dir / "HEAD", error)) return nullptr;
  auto tree = std::make_shared<WorkTree>();
  const std::string common = ReadIfPresent(git_dir / "commondir");
  tree->top_ = folder;
  tree->git_dir_ = git_dir;
  tree->common_dir_ = common.empty() ? git_dir : git_dir / Trim(common);
  return tree;
}

std::shared_ptr<const WorkTree> WorkTree::Around(const Path& path) {
  for (Path folder = path;; folder = folder.parent_path()) {
    if (auto tree = At(folder)) return tree;
    if (!folder.has_relative_path()) return nullptr;
  }
}

WorkTree::Verdict WorkTree::Judge(std::string_view path, EntryType type) const {
  Verdict verdict;
  for (const Path& file : {top_ / UserExcludesFile(common_dir_), common_dir_ / "info/exclude"}) {
    verdict.rules = IgnoreRules::Layer(verdict.rules, "", ReadIfPresent(file));
  }
  for (size_t start = 0; start < path.size() && !verdict.ignored;) {
    const std::string_view base = path.substr(0, start);
    const size_t end = std::min(path.find('/', start), path.size());
    verdict.rules = WithGitignore(verdict.rules, top_ / base, std::string(base));
    verdict.ignored =
        verdict.rules && verdict.rules->Ignores(path.substr(0, end),
                                                end == path.size() ? type : EntryType::kDirectory);
    start = end + 1;
  }
  return verdict;
}

bool WorkTree::Tracks(std::string_view path, EntryType type) const {
  std::call_once(tracked_once_, [this] {
    const bool sha256 =
        ConfigValue(common_dir_ / "config", "extensions", "objectFormat") == "sha256";
    tracked_bytes_ =
        TrackedPaths(ReadIfPresent(git_dir_ / "index", kMaxGitIndexBytes), sha256 ? 32 : 20);
    tracked_ = Split(tracked_bytes_, '\0');
    tracked_.pop_back();
  });
  if (type == EntryType::kFile) return std::ranges::binary_search(tracked_, path);
  const std::string folder = std::string(path) + '/';
  const auto first = std::ranges::lower_bound(tracked_, folder);
  return first != tracked_.end() && first->starts_with(folder);
}

bool IsGitIgnored(const Path& path) {
  std::error_code error;
  const Path real = fs::weakly_canonical(path, error);
  // A link that remains is dangling: a write would reach some other file.
  if (error || fs::is_symlink(real, error)) return false;
  const auto tree = WorkTree::Around(real.parent_path());
  if (!tree) return false;
  const std::string from_top = real.lexically_relative(tree->top()).string();
  const EntryType type = fs::is_directory(real, error) ? EntryType::kDirectory : EntryType::kFile;
  return tree->Judge(from_top, type).ignored && !tree->Tracks(from_top, type);
}

}  // namespace discern::index
