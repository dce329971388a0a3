#include "base/files.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "base/descriptor.h"
#include "base/strings.h"

namespace discern {
namespace {

std::unexpected<Error> SystemFailure(std::string_view verb, std::string_view name) {
  const int number = errno;
  return Fail(number == ENOENT ? ErrorCode::kNotFound : ErrorCode::kIo, "cannot {} {}: {}", verb,
              name, std::generic_category().message(number));
}

Result<std::string> ReadAll(int descriptor, std::string_view name, size_t limit) {
  constexpr size_t kFirstRead = 4096;
  struct stat status{};
  const size_t expected = fstat(descriptor, &status) == 0 ? status.st_size : 0;
  std::string bytes;
  for (size_t size = 0; std::max(size, expected) <= limit;) {
    if (size == bytes.size()) bytes.resize(std::max({expected + 1, size * 2, kFirstRead}));
    const ssize_t count = read(descriptor, bytes.data() + size, bytes.size() - size);
    if (count == 0) {
      bytes.resize(size);
      return bytes;
    }
    if (count < 0 && errno != EINTR) return SystemFailure("read", name);
    size += std::max<ssize_t>(count, 0);
  }
  return Fail(ErrorCode::kTooLarge, "{} is larger than the limit of {}", name,
              limit < kMiB ? Plural(limit, "byte") : fmt::format("{} MiB", limit / kMiB));
}

}  // namespace

Result<std::string> ReadFile(const Path& path, size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return SystemFailure("read", path.native());
  return ReadAll(file.get(), path.native(), limit);
}

Result<std::string> ReadStandardInput(size_t limit) {
  return ReadAll(STDIN_FILENO, "standard input", limit);
}

Status MakeFolders(const Path& path) {
  std::error_code ignored;
  if (path.empty() || std::filesystem::is_directory(path, ignored)) return {};
  DISCERN_TRY(MakeFolders(path.parent_path()));
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    return SystemFailure("create", path.native());
  }
  return {};
}

Status ReplaceFile(const Path& path, std::string_view bytes) {
  DISCERN_TRY(MakeFolders(path.parent_path()));
  if (std::error_code absent; std::filesystem::is_other(path, absent)) {
    return Fail(ErrorCode::kIo, "cannot replace {}: it is a device, pipe or socket", path.native());
  }
  std::string draft = path.native() + ".XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (file && WriteAll(file.get(), bytes) && rename(draft.c_str(), path.c_str()) == 0) return {};
  auto failure = SystemFailure("write", path.native());
  if (file) unlink(draft.c_str());
  return failure;
}

Status AppendToFile(const Path& path, std::string_view bytes) {
  DISCERN_TRY(MakeFolders(path.parent_path()));
  const Descriptor file(
      open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file || !WriteAll(file.get(), bytes)) return SystemFailure("write", path.native());
  return {};
}

bool IsWithin(const Path& path, const Path& root) {
  const Path relative = path.lexically_normal().lexically_relative(root.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

std::optional<std::string> Env(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || Trim(value).empty()) return std::nullopt;
  return std::string(Trim(value));
}

Path HomeFolder() {
  if (auto home = Env("HOME")) return *home;
  const passwd* user = getpwuid(getuid());
  return user != nullptr ? user->pw_dir : "/";
}

Path ExpandHome(std::string_view path) {
  if (path != "~" && !path.starts_with("~/")) return path;
  return HomeFolder().concat(path.substr(1));
}

Path XdgFolder(const char* variable, std::string_view fallback) {
  const auto folder = Env(variable);
  return folder ? Path(*folder) : HomeFolder() / fallback;
}

}  // namespace discern
