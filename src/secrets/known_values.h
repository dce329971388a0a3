#pragma once

#include <bitset>
#include <cstddef>
#include <deque>
#include <optional>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "secrets/finding.h"

namespace discern::secrets {

// Secrets that were seen, in memory only: to mask them where nothing else gives them away, and to
// restore them. Safe to use from several threads. Views stay valid, as nothing is ever removed.
class KnownValues {
 public:
  // Holds at most about `byte_limit` bytes; later values are not kept.
  explicit KnownValues(size_t byte_limit) : bytes_left_(byte_limit) {}

  // Returns whether the value is new. `kind` must outlive this object. `id` may be empty.
  bool Add(std::string_view value, std::string_view kind, std::string_view id = {});
  [[nodiscard]] bool Contains(std::string_view value) const;
  [[nodiscard]] std::optional<std::string_view> ValueOf(std::string_view id) const;

  // Appends the occurrences of the values that are too distinctive to occur by chance.
  void FindIn(std::string_view text, std::vector<Finding>& findings) const;

 private:
  static constexpr size_t kFilterBits = 16;

  static size_t FilterBit(const char* bytes);
  // Returns the length of the value found at `at`, or 0.
  size_t MatchAt(std::string_view text, size_t at, std::vector<Finding>& findings) const;

  mutable std::shared_mutex mutex_;  // Guards everything below.
  size_t bytes_left_;
  std::deque<std::string> strings_;
  std::unordered_map<std::string_view, std::string_view> kind_by_value_;
  std::unordered_map<std::string_view, std::string_view> value_by_id_;
  // The lengths, longest first, of the distinctive values that start with the same bytes.
  std::unordered_map<std::string_view, std::vector<size_t>> lengths_by_start_;
  std::bitset<size_t{1} << kFilterBits> filter_;  // Of four bytes near the start of each of those.
};

}  // namespace discern::secrets
