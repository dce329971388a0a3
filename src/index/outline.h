#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "index/definition.h"

namespace discern::index {

struct SourceLine {
  // kNotice is the comment on copyright or licence that opens a file.
  enum class Kind : std::uint8_t { kBlank, kCode, kComment, kNotice, kImport, kAttribute };

  std::string_view text;  // without its line break
  Kind kind = Kind::kBlank;
  std::optional<Definition> definition;
};

// The lines of a file, each with what it is. In documentation, headings are the definitions.
std::vector<SourceLine> Outline(std::string_view path, std::string_view text);

// Lines [begin, end) of an outline.
struct Chunk {
  size_t begin = 0;
  size_t end = 0;
};

// Cuts before each definition, with the comments and attributes above it. Long stretches are cut
// further, at blank lines where there are some. The chunks cover every line, in order.
std::vector<Chunk> Chunks(std::span<const SourceLine> lines);

}  // namespace discern::index
