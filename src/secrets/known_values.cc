#include "secrets/known_values.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <mutex>

#include "secrets/characters.h"
#include "secrets/values.h"

namespace discern::secrets {
namespace {

constexpr size_t kShortest = 6;
// From this length on, a value counts even in the middle of a word.
constexpr size_t kUnmistakable = 16;
constexpr size_t kBytesPerEntry = 200;

uint32_t HashStart(const char* bytes) {
  uint32_t head = 0;
  uint16_t tail = 0;
  std::memcpy(&head, bytes, sizeof head);
  std::memcpy(&tail, bytes + sizeof head, sizeof tail);
  return (head * 0x9E3779B1U) ^ (tail * 0x85EBCA6BU);
}

// A password that is also a plain word, such as the project's name, is masked only where it is
// given as a password.
bool IsDistinctive(std::string_view value) {
  if (value.size() >= kUnmistakable) return true;
  if (value.size() < kShortest || std::ranges::all_of(value, IsDigit)) return false;
  return GradeValue(value) >= Grade::kWeak;
}

}  // namespace

bool KnownValues::Add(std::string_view value, std::string_view kind, std::string_view id) {
  const std::unique_lock lock(mutex_);
  if (kind_by_value_.contains(value) || value.size() + kBytesPerEntry > bytes_left_) return false;
  bytes_left_ -= value.size() + kBytesPerEntry;
  const std::string_view kept = strings_.emplace_back(value);
  kind_by_value_.emplace(kept, kind);
  if (!id.empty()) value_by_id_.emplace(strings_.emplace_back(id), kept);
  if (IsDistinctive(value)) {
    const uint32_t start = HashStart(value.data());
    start_filter_.set(start >> (32 - kFilterBits));
    std::vector<size_t>& lengths = lengths_by_start_[start];
    const auto place = std::ranges::lower_bound(lengths, value.size(), std::greater<>());
    if (place == lengths.end() || *place != value.size()) lengths.insert(place, value.size());
  }
  return true;
}

bool KnownValues::Contains(std::string_view value) const {
  const std::shared_lock lock(mutex_);
  return kind_by_value_.contains(value);
}

std::optional<std::string_view> KnownValues::ValueOf(std::string_view id) const {
  const std::shared_lock lock(mutex_);
  const auto found = value_by_id_.find(id);
  return found == value_by_id_.end() ? std::nullopt : std::optional(found->second);
}

void KnownValues::FindIn(std::string_view text, std::vector<Finding>& findings) const {
  const std::shared_lock lock(mutex_);
  if (lengths_by_start_.empty()) return;
  for (size_t at = 0; at + kShortest <= text.size(); ++at) {
    const uint32_t start = HashStart(&text[at]);
    if (!start_filter_[start >> (32 - kFilterBits)]) continue;
    const auto lengths = lengths_by_start_.find(start);
    if (lengths == lengths_by_start_.end()) continue;
    for (const size_t length : lengths->second) {
      if (length > text.size() - at) continue;
      const auto known = kind_by_value_.find(text.substr(at, length));
      if (known == kind_by_value_.end()) continue;
      const bool stands_alone =
          (StartsToken(text, at) || HasAt(text, at - 2, "-p")) && !IsAlnum(At(text, at + length));
      if (length < kUnmistakable && !stands_alone) continue;
      findings.push_back({at, at + length, known->second, "repeat"});
      at += length - 1;
      break;
    }
  }
}

}  // namespace discern::secrets
