#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "base/files.h"
#include "index/index.h"

namespace discern::find {

// The text of a source file in UTF-8, or why it is not searched.
std::expected<std::string, index::Skip> ReadSource(const Path& root, const index::WalkedFile& file);

// Counts the terms of a file's text, path and definitions. See index::Corpus::analyze.
index::Skip Analyze(const Path& root, const index::WalkedFile& file, index::WordReader& reader,
                    index::TermCounts& counts);

// Stands for the exact name of the file that `path` ends in, in Field::kFileName.
index::Term FileNameTerm(std::string_view path);

}  // namespace discern::find
