#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "secrets/finding.h"
#include "secrets/formats.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace discern::secrets {

enum class Anchoring : std::uint8_t { kPrefix, kInside };

// Tries one vendor's format where one of its anchors stands. Safe to use from several threads.
class FormatMatcher {
 public:
  FormatMatcher(const Format& format, Anchoring anchoring);
  ~FormatMatcher();

  // Returns the end of the token found, or `at` if there is none.
  size_t Find(std::string_view text, size_t at, size_t anchor_size, std::vector<Finding>& findings);

  // Compiled on first use.
  const re2::RE2& Pattern();

 private:
  std::string_view MatchPrefixed(std::string_view text, size_t at, size_t anchor_size);
  std::string_view MatchAround(std::string_view text, size_t at, size_t anchor_size);

  const Format& format_;
  Anchoring anchoring_;
  std::once_flag compiled_;
  std::unique_ptr<re2::RE2> pattern_;
};

}  // namespace discern::secrets
