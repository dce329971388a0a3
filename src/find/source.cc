#include "find/source.h"

#include "base/hash.h"
#include "base/utf8.h"
#include "find/paths.h"
#include "index/file_kinds.h"
#include "index/outline.h"

namespace discern::find {

using index::Field;
using index::Skip;

std::expected<std::string, Skip> ReadSource(const Path& root, const index::WalkedFile& file) {
  // The file may have grown since it was listed.
  auto text = ReadFile(root / file.path, file.size + kMiB);
  if (!text) return std::unexpected(Skip::kUnreadable);
  if (text->starts_with("\xFF\xFE") || text->starts_with("\xFE\xFF") ||
      text->starts_with("\xEF\xBB\xBF")) {
    *text = DecodeText(*text);
  }
  if (text->contains('\0')) return std::unexpected(Skip::kBinary);
  if (!IsValidUtf8(*text)) return std::unexpected(Skip::kInvalidUtf8);
  if (const Skip skip = index::SkipSourceByContent(file.path, *text); skip != Skip::kNone) {
    return std::unexpected(skip);
  }
  return *std::move(text);
}

index::Term FileNameTerm(std::string_view path) {
  return static_cast<index::Term>(Hash64(index::FileName(path)));
}

Skip Analyze(const Path& root, const index::WalkedFile& file, index::WordReader& reader,
             index::TermCounts& counts) {
  const auto text = ReadSource(root, file);
  if (!text) return text.error();
  const ModulePath module(file.path);
  counts.Add(Field::kText, *text, reader);
  counts.Add(Field::kFolder, module.folders, reader);
  counts.Add(Field::kFileName, module.name, reader);
  counts.Add(Field::kFileName, FileNameTerm(file.path));
  const bool prose = index::IsProse(file.path);
  for (const index::SourceLine& line : index::Outline(file.path, *text)) {
    if (!line.definition) continue;
    reader.ForEach(line.definition->name, [&](const index::Word& word) {
      for (const index::Term term : word.terms) counts.Add(Field::kDefinition, term);
      if (!prose) counts.Add(Field::kSymbol, word.whole());
    });
  }
  return Skip::kNone;
}

}  // namespace discern::find
