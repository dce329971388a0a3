#pragma once

#include <cstdint>
#include <vector>

#include "extract/page.h"

namespace discern::extract {

// Consecutive blocks, by index.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::uint32_t size() const { return end - begin; }
};

// Sums a quantity of the blocks over any span, in constant time.
class Totals {
 public:
  template <typename Quantity>
  Totals(std::size_t blocks, const Quantity& quantity_of) : before_(blocks + 1) {
    for (std::size_t i = 0; i < blocks; ++i) before_[i + 1] = before_[i] + quantity_of(i);
  }

  [[nodiscard]] double In(Span span) const { return before_[span.end] - before_[span.begin]; }
  [[nodiscard]] double all() const { return before_.back(); }
  [[nodiscard]] double ShareIn(Span span) const { return In(span) / (all() + 1); }

 private:
  std::vector<double> before_;
};

// Where a page's text lies in its tree.
class Outline {
 public:
  // `page` must outlive this.
  explicit Outline(const Page& page);

  [[nodiscard]] Span BlocksOf(NodeId node) const {
    return {blocks_before_[node], blocks_before_[page_.dom.end(node)]};
  }
  // The blocks within `radius` of one.
  [[nodiscard]] Span Around(std::size_t block, std::size_t radius) const;
  // The nearest ancestor that holds more blocks than `node`, or the root.
  [[nodiscard]] NodeId Enclosing(NodeId node) const;
  // Equal for elements that were stamped from the same piece of a template.
  [[nodiscard]] std::uint32_t ShapeOf(NodeId node) const { return shapes_[node]; }
  // How many of the node's siblings with text, itself included, have its shape.
  [[nodiscard]] int TwinsOf(NodeId node) const { return twins_[node]; }
  // Blocks that play the same part, such as the author lines of all posts, share a group.
  [[nodiscard]] std::uint32_t GroupOf(std::size_t block) const { return groups_[block]; }
  [[nodiscard]] std::size_t group_count() const { return group_count_; }
  // From the root, each step goes to the child with the most prose.
  [[nodiscard]] const std::vector<NodeId>& spine() const { return spine_; }

  [[nodiscard]] const Totals& chars() const { return chars_; }
  [[nodiscard]] const Totals& link_chars() const { return link_chars_; }
  // Text in long blocks with few links.
  [[nodiscard]] const Totals& prose() const { return prose_; }

 private:
  void FindShapes();
  void FindGroups();
  void FindSpine();

  const Page& page_;
  Totals chars_;
  Totals link_chars_;
  Totals prose_;
  std::vector<std::uint32_t> blocks_before_;
  std::vector<std::uint32_t> shapes_;
  std::vector<std::uint8_t> twins_;
  std::vector<std::uint32_t> groups_;
  std::size_t group_count_ = 0;
  std::vector<NodeId> spine_;
};

}  // namespace discern::extract
