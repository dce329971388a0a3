#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace discern::index {

// A map whose keys are already hashes, in two flat arrays: indexing does one look-up a word, and a
// node-based map would be most of its cost. Keeps the order of insertion.
template <typename Key, typename Value>
class FlatMap {
 public:
  struct Entry {
    Key key;
    Value value;
  };

  explicit FlatMap(size_t expected = 0) { Clear(expected); }

  void Clear(size_t expected = 0) {
    entries_.clear();
    slots_.assign(std::bit_ceil(std::max(kMinSlots, kSlotsPerEntry * expected)), 0);
  }

  // Valid until the next insertion.
  Value& operator[](Key key) {
    if (kSlotsPerEntry * entries_.size() > slots_.size()) Grow();
    uint32_t& slot = slots_[SlotOf(key)];
    if (slot == 0) {
      entries_.push_back({key, Value()});
      slot = static_cast<uint32_t>(entries_.size());
    }
    return entries_[slot - 1].value;
  }

  [[nodiscard]] const Value* Find(Key key) const {
    const uint32_t slot = slots_[SlotOf(key)];
    return slot == 0 ? nullptr : &entries_[slot - 1].value;
  }

  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  static constexpr size_t kMinSlots = 1024;
  static constexpr size_t kSlotsPerEntry = 4;

  [[nodiscard]] size_t SlotOf(Key key) const {
    const size_t mask = slots_.size() - 1;
    size_t at = key & mask;
    while (slots_[at] != 0 && entries_[slots_[at] - 1].key != key) at = (at + 1) & mask;
    return at;
  }

  void Grow() {
    slots_.assign(slots_.size() * 4, 0);
    for (uint32_t i = 0; i < entries_.size(); ++i) slots_[SlotOf(entries_[i].key)] = i + 1;
  }

  std::vector<uint32_t> slots_;  // a position in entries_, plus one; zero when free
  std::vector<Entry> entries_;
};

}  // namespace discern::index
