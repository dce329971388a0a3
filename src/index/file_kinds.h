#pragma once

#include <string>
#include <string_view>

#include "index/walk.h"

namespace discern::index {

// The last part of a path, and what follows that part's last dot, in lower case.
std::string_view FileName(std::string_view path);
std::string Extension(std::string_view path);

bool IsVersionControlFolder(std::string_view name);
bool IsDependencyFolder(std::string_view name);
bool IsSecretFolder(std::string_view name);
// Keys, environment files and credential stores, but not code such as `credentials.py`.
bool IsSecretFile(std::string_view name);

// Why a file is no source text, going by its path or by its content; else kNone.
Skip SkipSourceByPath(std::string_view path);
Skip SkipSourceByContent(std::string_view path, std::string_view text);

// Documentation, whose lines may be whole paragraphs and whose sections have headings.
bool IsProse(std::string_view path);

}  // namespace discern::index
