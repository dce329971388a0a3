#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "extract/metadata.h"
#include "extract/page.h"

namespace discern::extract {

// Kinds of English word that tell prose from a site's furniture.
enum class WordKind : std::uint8_t {
  kFunction,
  kControl,
  kLegal,
  kInvitation,
  kOnward,
  kResponse,
  kStatistic,
  kShopping,
  kPersonal,
  kCalendar,
};
constexpr std::size_t kWordKinds = static_cast<std::size_t>(WordKind::kCalendar) + 1;

// How one block is worded.
struct Wording {
  std::uint32_t hash = 0;  // equal for blocks with the same words
  std::uint16_t words = 0;
  std::uint16_t capitalized = 0;
  std::uint16_t numbers = 0;
  std::uint16_t sentences = 0;
  std::uint16_t commas = 0;
  std::uint16_t prices = 0;
  std::uint16_t in_title = 0;  // words other than function words, here and in the next two
  std::uint16_t in_description = 0;
  std::uint16_t topical = 0;  // used in several long blocks
  std::array<std::uint16_t, kWordKinds> kinds{};
  char ending = ' ';

  [[nodiscard]] int Count(WordKind kind) const { return kinds.at(static_cast<std::size_t>(kind)); }
};

// One for each block of the page.
std::vector<Wording> DescribeWording(const Page& page, const Metadata& metadata);

}  // namespace discern::extract
