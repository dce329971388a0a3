#pragma once

#include <cstddef>
#include <vector>

#include "pipeline/working_set.h"

namespace discern::pipeline {

// Chooses passages of one item, with all that each needs to be understood, and knows what they add
// to the size of Item::KeptText. Sizes are code points, never underestimated.
class Selection {
 public:
  // Starts with nothing kept.
  explicit Selection(Item& item);

  [[nodiscard]] Item& item() const { return item_; }
  [[nodiscard]] size_t size() const { return size_; }

  // Each of these keeps passage `index` under its heading and with its table's header, unless that
  // adds more than `room`; it returns whether it did.

  // With the whole API entry that it is part of. False if it is in none.
  bool KeepEntry(size_t index, size_t room);
  // With the code that it introduces, or the sentence that introduces its code. False if neither.
  bool KeepExample(size_t index, size_t room);
  // With the rest of its code block, if it is code.
  bool KeepWhole(size_t index, size_t room);
  // With no more of a code block than its fences.
  bool KeepPart(size_t index, size_t room);

  // The last resort when nothing else is kept: as much of its start as fits, with nothing around
  // it.
  void KeepStart(size_t index, size_t room);

  // The size of what KeepWhole would keep, without its heading.
  [[nodiscard]] size_t WholeSize(size_t index) const;

 private:
  [[nodiscard]] text::PassageRange Whole(size_t index) const;
  [[nodiscard]] bool IsEntryHeading(size_t index) const;
  [[nodiscard]] std::string_view TextOf(size_t index) const;
  bool Keep(text::PassageRange range, size_t room);
  void Mark(size_t index, std::vector<size_t>& added);

  Item& item_;
  std::vector<size_t> begins_;  // of each passage, in code points
  std::vector<size_t> ends_;
  size_t size_ = 0;
};

}  // namespace discern::pipeline
