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
// Four bytes at every third position are enough to land within the first six of any value.
constexpr size_t kStride = 3;

// A password that is also a plain word, such as the project's name, is masked only where it is
// given as a password.
bool IsDistinctive(std::string_view value) {
  if (value.size() >= kUnmistakable) return true;
  if (value.size() < kShortest || std::ranges::all_of(value, IsDigit)) return false;
  return GradeValue(value) >= Grade::kWeak;
}

}  // namespace

size_t KnownValues::FilterBit(const char* bytes) {
  uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return (word * 0x9E3779B1U) >> (32 - kFilterBits);
}

bool KnownValues::Add(std::string_view value, std::string_view kind, std::string_view id) {
  const std::unique_lock lock(mutex_);
  if (kind_by_value_.contains(value) || value.size() + kBytesPerEntry > bytes_left_) return false;
  bytes_left_ -= value.size() + kBytesPerEntry;
  const std::string_view kept = strings_.emplace_back(value);
  kind_by_value_.emplace(kept, kind);
  if (!id.empty()) value_by_id_.emplace(strings_.emplace_back(id), kept);
  if (IsDistinctive(value)) {
    for (size_t offset = 0; offset < kStride; ++offset) filter_.set(FilterBit(&value[offset]));
    std::vector<size_t>& lengths = lengths_by_start_[kept.substr(0, kShortest)];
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

size_t KnownValues::MatchAt(std::string_view text, size_t at,
                            std::vector<Finding>& findings) const {
  if (at + kShortest > text.size()) return 0;
  const auto lengths = lengths_by_start_.find(text.substr(at, kShortest));
  if (lengths == lengths_by_start_.end()) return 0;
  for (const size_t length : lengths->second) {
    if (length > text.size() - at) continue;
    const auto known = kind_by_value_.find(text.substr(at, length));
    if (known == kind_by_value_.end()) continue;
    const bool stands_alone =
        (StartsToken(text, at) || HasAt(text, at - 2, "-p")) && !IsAlnum(At(text, at + length));
    if (length < kUnmistakable && !stands_alone) continue;
    findings.push_back({at, at + length, known->second, "repeat"});
    return length;
  }
  return 0;
}

void KnownValues::FindIn(std::string_view text, std::vector<Finding>& findings) const {
  const std::shared_lock lock(mutex_);
  if (lengths_by_start_.empty()) return;
  size_t matched_until = 0;
  for (size_t probe = 0; probe + sizeof(uint32_t) <= text.size(); probe += kStride) {
    if (!filter_[FilterBit(&text[probe])]) continue;
    for (size_t at = probe - std::min(probe, kStride - 1); at <= probe; ++at) {
      if (at >= matched_until) matched_until = at + MatchAt(text, at, findings);
    }
  }
}

}  // namespace discern::secrets
