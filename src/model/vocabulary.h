#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace discern::model {

// Word pieces in a flat hash table, which fills in a fraction of a millisecond.
class Vocabulary {
 public:
  struct Match {
    int32_t id;
    size_t bytes;
  };

  // Room for `capacity` pieces, and no more.
  explicit Vocabulary(size_t capacity = 0);

  void Add(std::string_view piece, int32_t id);
  [[nodiscard]] std::optional<int32_t> Find(std::string_view piece) const;
  // The longest piece that `word` starts with.
  [[nodiscard]] std::optional<Match> LongestPrefix(std::string_view word) const;

  [[nodiscard]] size_t longest() const { return longest_; }

 private:
  struct Slot {
    uint32_t offset = 0;  // Into `text_`.
    uint32_t size = 0;    // Zero in a free slot.
    int32_t id = 0;
  };

  [[nodiscard]] size_t SlotFor(std::string_view piece) const;

  std::string text_;
  std::vector<Slot> slots_;
  size_t longest_ = 0;
};

}  // namespace discern::model
