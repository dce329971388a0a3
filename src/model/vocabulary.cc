#include "model/vocabulary.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace discern::model {

Vocabulary::Vocabulary(size_t capacity) : slots_(std::bit_ceil(2 * capacity + 1)) {}

size_t Vocabulary::SlotFor(std::string_view piece) const {
  const size_t mask = slots_.size() - 1;
  for (size_t index = std::hash<std::string_view>{}(piece)&mask;; index = (index + 1) & mask) {
    const Slot& slot = slots_[index];
    if (slot.size == 0 || std::string_view(&text_[slot.offset], slot.size) == piece) return index;
  }
}

void Vocabulary::Add(std::string_view piece, int32_t id) {
  slots_[SlotFor(piece)] = {.offset = static_cast<uint32_t>(text_.size()),
                            .size = static_cast<uint32_t>(piece.size()),
                            .id = id};
  text_ += piece;
  longest_ = std::max(longest_, piece.size());
}

std::optional<int32_t> Vocabulary::Find(std::string_view piece) const {
  const Slot& slot = slots_[SlotFor(piece)];
  if (slot.size == 0) return std::nullopt;
  return slot.id;
}

std::optional<Vocabulary::Match> Vocabulary::LongestPrefix(std::string_view word) const {
  for (size_t bytes = std::min(word.size(), longest_); bytes > 0; --bytes) {
    if (const auto id = Find(word.substr(0, bytes))) return Match{.id = *id, .bytes = bytes};
  }
  return std::nullopt;
}

}  // namespace discern::model
