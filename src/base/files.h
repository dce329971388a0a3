#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace discern {

using Path = std::filesystem::path;

inline constexpr size_t kMiB = size_t{1} << 20U;

// Fails with kNotFound, with kTooLarge past `limit` bytes, or with kIo; each names the file.
Result<std::string> ReadFile(const Path& path, size_t limit);
Result<std::string> ReadStandardInput(size_t limit);

// Everything that these three create is readable by the user alone. Missing folders are made.
Status MakeFolders(const Path& path);
// Readers see the old content or the new, never a part.
Status ReplaceFile(const Path& path, std::string_view bytes);
// One write, so lines appended by several processes do not interleave.
Status AppendToFile(const Path& path, std::string_view bytes);

// Whether `path` is `root` or lies under it. Compares names only: resolve links first.
bool IsWithin(const Path& path, const Path& root);

// An environment variable, trimmed. Blank counts as unset.
std::optional<std::string> Env(const char* name);
Path HomeFolder();
// Expands a leading "~".
Path ExpandHome(std::string_view path);
// The folder named by an XDG variable, else `fallback` under the home folder.
Path XdgFolder(const char* variable, std::string_view fallback);

}  // namespace discern
