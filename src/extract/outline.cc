#include "extract/outline.h"

#include <unordered_map>

#include "extract/words.h"

namespace discern::extract {
namespace {

double ProseOf(const Page& page, const Block& block) {
  constexpr double kLabelLength = 30;
  constexpr double kChromeWeight = 0.2;
  const double prose = std::max(0.0, block.chars - 2.0 * block.link_chars - kLabelLength);
  if (prose == 0) return 0;
  // Only tags and the surest hints: a wrapper of the whole page may well be named "sidebar".
  for (NodeId node = block.holder; node != 0; node = page.dom.parent(node)) {
    const Tag tag = page.dom.tag(node);
    if (tag == Tag::kNav || tag == Tag::kFooter || tag == Tag::kAside ||
        (page.hints[node] & Bits(Hint::kConsent, Hint::kPopup)) != 0) {
      return prose * kChromeWeight;
    }
  }
  return prose;
}

}  // namespace

Outline::Outline(const Page& page)
    : page_(page),
      chars_(page.blocks.size(), [&](std::size_t i) { return page.blocks[i].chars; }),
      link_chars_(page.blocks.size(), [&](std::size_t i) { return page.blocks[i].link_chars; }),
      prose_(page.blocks.size(), [&](std::size_t i) { return ProseOf(page, page.blocks[i]); }),
      blocks_before_(page.dom.size() + 1) {
  for (const Block& block : page.blocks) ++blocks_before_[block.first + 1];
  for (NodeId node = 0; node < page.dom.size(); ++node) {
    blocks_before_[node + 1] += blocks_before_[node];
  }
  FindShapes();
  FindGroups();
  FindSpine();
}

Span Outline::Around(std::size_t block, std::size_t radius) const {
  return {static_cast<std::uint32_t>(block - std::min(block, radius)),
          static_cast<std::uint32_t>(std::min(block + radius + 1, page_.blocks.size()))};
}

NodeId Outline::Enclosing(NodeId node) const {
  const std::uint32_t blocks = std::max(BlocksOf(node).size(), 1U);
  while (node != 0 && BlocksOf(node).size() <= blocks) node = page_.dom.parent(node);
  return node;
}

void Outline::FindShapes() {
  const Dom& dom = page_.dom;
  shapes_.resize(dom.size());
  twins_.resize(dom.size(), 1);
  const auto has_text = [&](NodeId node) {
    return dom.tag(node) != Tag::kText && BlocksOf(node).size() > 0;
  };
  std::vector<std::pair<std::uint32_t, NodeId>> siblings;
  for (NodeId parent = 0; parent < dom.size(); ++parent) {
    if (!has_text(parent)) continue;
    siblings.clear();
    for (const NodeId node : dom.children(parent)) {
      if (!has_text(node)) continue;
      // The first class up to any digit: later ones tell odd from even, or one post from the next.
      const std::string_view classes = Trim(dom.Get(node, Attribute::kClass));
      shapes_[node] = Mix(HashIgnoringCase(classes.substr(0, classes.find_first_of(" 0123456789"))),
                          static_cast<std::uint32_t>(dom.tag(node)));
      siblings.emplace_back(shapes_[node], node);
    }
    std::ranges::sort(siblings);
    for (auto run = siblings.begin(); run != siblings.end();) {
      const auto end =
          std::find_if(run, siblings.end(), [&](auto s) { return s.first != run->first; });
      const auto count = static_cast<std::uint8_t>(std::min<std::ptrdiff_t>(end - run, 255));
      for (; run != end; ++run) twins_[run->second] = count;
    }
  }
}

void Outline::FindGroups() {
  constexpr int kLevels = 4;
  std::unordered_map<std::uint32_t, std::uint32_t> numbers;
  for (const Block& block : page_.blocks) {
    std::uint32_t path = kHashSeed;
    NodeId node = block.box;
    for (int level = 0; level < kLevels; ++level, node = page_.dom.parent(node)) {
      path = Mix(path, shapes_[node]);
    }
    groups_.push_back(numbers.try_emplace(path, numbers.size()).first->second);
  }
  group_count_ = numbers.size();
}

void Outline::FindSpine() {
  spine_.push_back(0);
  for (;;) {
    NodeId heaviest = 0;
    double most = 0;
    for (const NodeId child : page_.dom.children(spine_.back())) {
      const double prose = prose_.In(BlocksOf(child));
      if (prose > most && page_.dom.tag(child) != Tag::kText) {
        most = prose;
        heaviest = child;
      }
    }
    if (heaviest == 0) return;
    spine_.push_back(heaviest);
  }
}

}  // namespace discern::extract
