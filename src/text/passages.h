#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "text/sentences.h"

namespace discern::text {

enum class PassageKind : uint8_t {
  kProse,
  kCode,  // some lines of a code block
  kTableRow,
  // These answer nothing by themselves; they come along with the passages that need them.
  kHeading,
  kTableHeader,
  kFence,
};

// Passages [first, last].
struct PassageRange {
  size_t first = 0;
  size_t last = 0;
};

struct Passage {
  Span span;
  PassageKind kind = PassageKind::kProse;
  std::optional<size_t> heading;  // the one it stands under; for a heading, its parent
  PassageRange block;             // its paragraph, table or code block, header and fences included

  [[nodiscard]] bool IsContent() const { return kind < PassageKind::kHeading; }
};

// Cuts Markdown or plain text into passages of a few sentences, in order, in linear time. They
// cover all but the white space between them, and keep their indentation.
std::vector<Passage> SplitPassages(std::string_view text);

// A heading's words, without its markup.
std::string_view HeadingTitle(std::string_view heading);

}  // namespace discern::text
