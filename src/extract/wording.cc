#include "extract/wording.h"

#include <bitset>

#include "extract/words.h"

namespace discern::extract {
namespace {

// The start of a long block says enough about it.
constexpr std::uint16_t kWordsRead = 400;
// Words are counted by hash; a rare collision only blurs a statistic.
constexpr std::size_t kBuckets = 16384;

const WordTable<WordKind>& Kinds() {
  using enum WordKind;
  static const WordTable<WordKind> kKinds = {
      {kFunction,
       "the a an and or but of to in on for with is are was were be been it its this "
       "that as at by from not have has had if which will can so they you we"},
      {kControl,
       "reply quote share tweet print edit report login log sign register menu search "
       "close click skip next previous back top expand copy toggle show hide view load "
       "filter sort select submit cancel save follow download permalink"},
      {kLegal,
       "copyright rights reserved privacy terms cookies cookie policy trademark trademarks "
       "disclaimer affiliate commission advertisement sponsored licensed consent"},
      {kInvitation,
       "subscribe newsletter inbox email join contact demo trial updates facebook "
       "twitter linkedin instagram pinterest helpful feedback"},
      {kOnward,
       "related recommended popular trending latest recent similar also more articles "
       "stories categories tags tagged archives explore contents author resources"},
      {kResponse, "comment comments replies responses review reviews leave verified rating stars"},
      {kStatistic,
       "posts joined views likes liked points reputation location messages member "
       "members badges votes edited thanks score min"},
      {kShopping, "cart buy shipping checkout wishlist stock sale delivery returns shop price"},
      {kPersonal, "i my me mine love bought"},
      {kCalendar,
       "january february march april june july august september october november "
       "december jan feb mar apr may jun jul aug sep sept oct nov dec ago yesterday am "
       "pm posted published updated"},
  };
  return kKinds;
}

template <typename Visit>
void ForEachWord(std::string_view text, const Visit& visit) {
  const auto in_word = [](char c) { return IsAlnum(c) || static_cast<unsigned char>(c) >= 0x80U; };
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t start = i;
    while (i < text.size() && in_word(text[i])) ++i;
    if (i > start) visit(text.substr(start, i - start));
  }
}

std::bitset<kBuckets> WordsOf(std::string_view text) {
  std::bitset<kBuckets> words;
  ForEachWord(text, [&](std::string_view word) { words.set(HashIgnoringCase(word) % kBuckets); });
  return words;
}

void CountPunctuation(std::string_view text, Wording& wording) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (IsAlnum(c) || IsSpace(c)) continue;
    const std::string_view rest = text.substr(i);
    const bool ends_word = rest.size() == 1 || IsSpace(rest[1]);
    if (((c == '.' || c == '!' || c == '?') && ends_word) || rest.starts_with("。")) {
      ++wording.sentences;
    } else if (c == ',' || rest.starts_with("，") || rest.starts_with("、")) {
      ++wording.commas;
    } else if (c == '$' || rest.starts_with("€") || rest.starts_with("£")) {
      ++wording.prices;
    }
  }
}

}  // namespace

std::vector<Wording> DescribeWording(const Page& page, const Metadata& metadata) {
  constexpr std::uint32_t kLongBlock = 80;
  constexpr std::uint8_t kSeveral = 3;
  const auto title = WordsOf(metadata.title);
  const auto description = WordsOf(metadata.description);
  std::vector<std::uint8_t> uses(kBuckets);
  std::vector<std::uint16_t> content_words;  // of all blocks, in order
  std::vector<Wording> all(page.blocks.size());

  for (std::size_t i = 0; i < all.size(); ++i) {
    const Block& block = page.blocks[i];
    Wording& wording = all[i];
    const bool is_long = block.chars - block.link_chars >= kLongBlock;
    const auto read_word = [&](std::string_view word) {
      if (wording.words == kWordsRead) return;
      const std::uint32_t hash = HashIgnoringCase(word);
      wording.hash = Mix(wording.hash, hash);
      ++wording.words;
      if (IsUpper(word.front())) ++wording.capitalized;
      if (IsDigit(word.front())) ++wording.numbers;
      const auto kind = Kinds().Find(word);
      if (kind) ++wording.kinds.at(static_cast<std::size_t>(*kind));
      if (kind == WordKind::kFunction) return;
      const auto bucket = static_cast<std::uint16_t>(hash % kBuckets);
      if (title[bucket]) ++wording.in_title;
      if (description[bucket]) ++wording.in_description;
      if (is_long && uses[bucket] < kSeveral) ++uses[bucket];
      content_words.push_back(bucket);
    };
    for (NodeId node = block.first; node <= block.last && wording.words < kWordsRead; ++node) {
      if (page.dom.tag(node) != Tag::kText || page.Hidden(node)) continue;
      const std::string_view text = Trim(page.dom.text(node));
      if (text.empty()) continue;
      ForEachWord(text, read_word);
      CountPunctuation(text, wording);
      wording.ending = text.ends_with("。") ? '.' : text.back();
    }
  }

  auto word = content_words.begin();
  for (Wording& wording : all) {
    for (int left = wording.words - wording.Count(WordKind::kFunction); left > 0; --left) {
      if (uses[*word++] == kSeveral) ++wording.topical;
    }
  }
  return all;
}

}  // namespace discern::extract
