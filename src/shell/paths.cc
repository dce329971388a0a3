#include "shell/paths.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <memory>

#include "base/files.h"
#include "base/strings.h"
#include "shell/catalog.h"
#include "shell/value.h"

namespace discern::shell {
namespace {

constexpr auto kNone = std::string_view::npos;
constexpr int kMaxLinks = 40;
constexpr int kMaxEntriesListed = 50'000;

// The end of `path` that has as many components as `pattern`.
std::string_view TailLike(std::string_view pattern, std::string_view path) {
  std::size_t begin = path.size();
  for (auto count = std::ranges::count(pattern, '/'); count >= 0; --count) {
    begin = begin == 0 ? kNone : path.rfind('/', begin - 1);
    if (begin == kNone) return path;
  }
  return path.substr(begin + 1);
}

// A pattern with a leading slash starts at the root; with a trailing one it covers a whole folder.
bool FitsPath(std::string_view pattern, std::string_view path) {
  const bool covers_folder = pattern.size() > 1 && pattern.ends_with('/');
  pattern.remove_suffix(covers_folder ? 1 : 0);
  for (; !path.empty(); path = path.substr(0, path.contains('/') ? path.rfind('/') : 0)) {
    const bool may_fit =
        pattern.ends_with('*') || pattern.ends_with('?') || pattern.ends_with(path.back());
    if (may_fit) {
      const bool fits = pattern.starts_with('/')
                            ? std::ranges::count(pattern, '/') == std::ranges::count(path, '/') &&
                                  Matches(pattern, path)
                            : Matches(pattern, TailLike(pattern, path));
      if (fits) return true;
    }
    if (!covers_folder) break;
  }
  return false;
}

// Whether a glob is aimed at a secret's name, as `.en?` and `id_r*` are and `*.*` is not.
bool AimsAtSecret(std::string_view path) {
  if (path.find_first_of("*?[") == kNone) return false;
  return std::ranges::any_of(WordList("secret"), [&](std::string_view secret) {
    const bool is_folder = secret.ends_with('/');
    const std::string name(secret.substr(0, secret.size() - (is_folder ? 1 : 0)));
    const std::string glob(TailLike(name, is_folder ? DirectoryName(path) : path));
    const bool is_specific = glob.starts_with('.') || glob.find_first_of("*?") >= 2;
    return is_specific && !name.contains('*') &&
           fnmatch(glob.c_str(), name.c_str(), FNM_PERIOD | FNM_PATHNAME) == 0;
  });
}

}  // namespace

Paths::Paths(const Surroundings& surroundings) : surroundings_(surroundings) {
  workspace_ =
      Resolve("/", surroundings.workspace.empty() ? surroundings.cwd : surroundings.workspace);
  home_ = Resolve("/", surroundings.home.empty() ? HomeFolder().string() : surroundings.home);
}

std::optional<std::string> Paths::LinkTarget(const std::string& path, bool& exists) const {
  if (const auto made = links_.find(path); made != links_.end()) {
    exists = true;
    return made->second;
  }
  // Links under /proc and /dev/fd would describe this process, not the command's.
  if (!exists || IsUnder(workspace_, path) || IsUnder(path, "/proc") || IsUnder(path, "/dev")) {
    return std::nullopt;
  }
  std::array<char, PATH_MAX> target;
  const ssize_t length = readlink(path.c_str(), target.data(), target.size());
  if (length > 0) return std::string(target.data(), static_cast<std::size_t>(length));
  exists = errno == EINVAL;
  return std::nullopt;
}

std::string Paths::Resolve(std::string_view directory, std::string_view path,
                           LastLink last_link) const {
  const bool is_relative = !path.starts_with('/');
  if (path.size() > PATH_MAX) return {kAnything};
  if (path.contains(kAnything) || (is_relative && directory.contains(kAnything))) {
    return is_relative && !path.starts_with(kAnything)
               ? std::string(directory) + "/" + std::string(path)
               : std::string(path);
  }
  std::string resolved(is_relative && directory != "/" ? directory : "");
  std::string pending(path);
  bool exists = true;
  int links = 0;
  for (std::size_t begin = 0; begin < pending.size();) {
    const std::size_t end = std::min(pending.find('/', begin), pending.size());
    const std::string_view name = std::string_view(pending).substr(begin, end - begin);
    const std::size_t parent_size = resolved.size();
    begin = end + 1;
    if (name.empty() || name == ".") continue;
    if (name == "..") {
      if (!resolved.empty()) resolved.resize(resolved.rfind('/'));
      exists = true;
      continue;
    }
    resolved.append("/").append(name);
    if (end == pending.size() && last_link == LastLink::kKeep) break;
    if (const auto target = LinkTarget(resolved, exists)) {
      if (++links > kMaxLinks || target->contains(kAnything)) return {kAnything};
      resolved.resize(target->starts_with('/') ? 0 : parent_size);
      pending = *target + pending.substr(end);
      begin = 0;
    }
  }
  return resolved.empty() ? "/" : resolved;
}

std::optional<std::vector<std::string>> Paths::Glob(std::string_view pattern) {
  std::vector<std::string> found = {""};
  for (const std::string_view component : Fields(pattern, "/")) {
    const std::string glob(component);
    if (glob.find_first_of("*?[") == kNone) {
      for (std::string& path : found) path.append("/").append(glob);
      continue;
    }
    std::vector<std::string> deeper;
    for (const std::string& folder : found) {
      const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir((folder + "/").c_str()), closedir);
      while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
        if (++entries_listed_ > kMaxEntriesListed) return std::nullopt;
        const char* name = static_cast<const char*>(entry->d_name);
        if (!IsOneOf(name, {".", ".."}) && fnmatch(glob.c_str(), name, FNM_PERIOD) == 0) {
          deeper.push_back(folder + "/" + name);
        }
      }
    }
    found = std::move(deeper);
  }
  return found;
}

Place Paths::PlaceOf(std::string_view path) const {
  if (path.contains(kAnything)) return Place::kUnresolved;
  if (IsUnder(path, workspace_)) return Place::kWorkspace;
  // A home or a workspace may itself be kept in the temporary folder.
  if (IsUnder(path, home_) || IsUnder(workspace_, path) || !IsListed("scratch", path)) {
    return Place::kOutside;
  }
  const std::string_view parent = DirectoryName(workspace_);
  const bool is_neighbour = IsUnder(path, parent) && IsListed("scratch", DirectoryName(parent));
  return is_neighbour ? Place::kOutside : Place::kScratch;
}

bool Paths::IsListed(std::string_view list, std::string_view path) const {
  // The names of the folders above the workspace say nothing about the files in it.
  const std::string lower = ToLower(path);
  const std::string_view inside =
      std::string_view(lower).substr(IsUnder(path, workspace_) ? workspace_.size() : 0);
  return std::ranges::any_of(WordList(list), [&](std::string_view pattern) {
    return FitsPath(pattern, pattern.starts_with('/') ? lower : inside);
  });
}

Secrecy Paths::SecrecyOf(std::string_view path) const {
  for (const std::string& pattern : surroundings_.secret_paths) {
    const bool from_home = pattern.starts_with("~/");
    if (FitsPath(from_home ? home_ + pattern.substr(1) : pattern, path)) return Secrecy::kCertain;
  }
  Secrecy secrecy = Secrecy::kNone;
  if (IsListed("secret", path.substr(0, path.find_last_not_of("*?~") + 1))) {
    secrecy = Secrecy::kCertain;
  } else if (AimsAtSecret(path) ||
             (IsListed("likely-secret", path) && !IsListed("source-or-public", path))) {
    secrecy = Secrecy::kLikely;
  }
  return secrecy == Secrecy::kNone || IsListed("not-secret", path) ? Secrecy::kNone : secrecy;
}

bool Paths::IsProtected(std::string_view path) const {
  return IsListed("protected", path) ||
         std::ranges::any_of(surroundings_.protected_paths, [&](const std::string& kept) {
           return IsUnder(path, Resolve("/", kept));
         });
}

bool Paths::HoldsProtected(std::string_view folder) const {
  return std::ranges::any_of(surroundings_.protected_paths, [&](const std::string& kept) {
    return IsUnder(Resolve("/", kept), folder);
  });
}

bool Paths::IsHome(std::string_view path) const {
  return IsUnder(home_, path) || IsListed("home", path);
}

std::string Paths::Brief(std::string_view path) const {
  if (path == workspace_) return "the workspace";
  if (workspace_ != "/" && IsUnder(path, workspace_)) {
    return Display(path.substr(workspace_.size() + 1));
  }
  if (home_ != "/" && IsUnder(path, home_)) return "~" + Display(path.substr(home_.size()));
  return Display(path);
}

bool IsUnder(std::string_view path, std::string_view folder) {
  return !folder.empty() && path.starts_with(folder) &&
         (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

std::string_view BaseName(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return path.substr(path.rfind('/') + 1);
}

std::string_view DirectoryName(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return slash == kNone ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
}

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool IsDirectory(const std::string& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

}  // namespace discern::shell
