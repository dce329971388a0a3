#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "extract/dom.h"
#include "extract/hints.h"
#include "extract/visibility.h"

namespace discern::extract {

// How a node is laid out, which its tag alone does not say.
enum class Flow : std::uint8_t {
  kInline,
  kBlock,
  kCode,   // a listing, kept or dropped whole
  kTable,  // a table of data, kept or dropped whole; a table used for layout is kBlock
};

// A run of visible text with no block boundary inside: what is kept or dropped as one.
struct Block {
  NodeId first = 0;  // the first and last nodes that carry its text
  NodeId last = 0;
  NodeId holder = 0;  // the innermost element around all of it
  NodeId box = 0;     // the innermost block element around it
  // These count bytes other than white space.
  std::uint32_t chars = 0;
  std::uint32_t link_chars = 0;
  std::uint32_t strong_chars = 0;
  std::uint32_t code_chars = 0;
};

// A parsed page as a reader sees it. The first three vectors have an entry for each node.
struct Page {
  Dom dom;
  std::vector<Hints> hints;
  std::vector<Visibility> visibility;
  std::vector<Flow> flow;
  std::vector<Block> blocks;  // in document order

  [[nodiscard]] bool Hidden(NodeId node) const { return visibility[node] == Visibility::kHidden; }
  // The visible text of the nodes in [first, end), on one line.
  [[nodiscard]] std::string VisibleText(NodeId first, NodeId end) const;
  [[nodiscard]] std::string TextOf(const Block& block) const {
    return VisibleText(block.first, block.last + 1);
  }
};

Page LayOut(Dom dom);

}  // namespace discern::extract
