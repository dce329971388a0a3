#include "extract/entities.h"

#include <array>
#include <unordered_map>

#include "base/embedded.h"
#include "base/utf8.h"
#include "extract/words.h"

namespace discern::extract {

// entities.txt: a name and its code points in hexadecimal on each line, from the HTML standard.
std::span<const EmbeddedFile> EntityFiles();

std::optional<std::string> Html5Entity(std::string_view name) {
  static const auto kEntities = [] {
    std::unordered_map<std::string_view, std::string_view> entities;
    for (const std::string_view line : SplitLines(EntityFiles().front().bytes)) {
      entities.emplace(line.substr(0, line.find(' ')), line.substr(line.find(' ')));
    }
    return entities;
  }();
  const auto found = kEntities.find(name);
  if (found == kEntities.end()) return std::nullopt;
  std::string characters;
  ForEachToken(found->second, [&](std::string_view hex) {
    AppendCodePoint(characters, static_cast<char32_t>(std::stoul(std::string(hex), nullptr, 16)));
  });
  return characters;
}

std::string_view WithoutC1Control(std::string_view character) {
  static constexpr std::array<std::string_view, 32> kWindows1252 = {
      "€", "",  "‚", "ƒ", "„", "…", "†", "‡", "ˆ", "‰", "Š", "‹", "Œ", "", "Ž", "",
      "",  "‘", "’", "“", "”", "•", "–", "—", "˜", "™", "š", "›", "œ", "", "ž", "Ÿ"};
  if (character.size() != 2 || character[0] != '\xc2') return character;
  const std::size_t index = static_cast<unsigned char>(character[1]) - 0x80U;
  return index < kWindows1252.size() ? kWindows1252.at(index) : character;
}

}  // namespace discern::extract
