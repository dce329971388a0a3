#include "text/language.h"

#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "base/strings.h"
#include "base/utf8.h"
#include "text/words.h"

namespace discern::text {
namespace {

// From the middle, since pages of any language tend to open and close with English furniture.
std::string_view Sample(std::string_view text) {
  constexpr size_t kSampleBytes = 4000;
  if (text.size() <= kSampleBytes) return text;
  return text.substr(CodePointStart(text, (text.size() - kSampleBytes) / 2), kSampleBytes);
}

UScriptCode MainScript(std::string_view text) {
  // Text in any script borrows Latin names and code, so the others count for more.
  constexpr size_t kWeight = 3;
  size_t latin = 0;
  std::map<UScriptCode, size_t> others;
  for (size_t position = 0; position < text.size();) {
    const auto c = static_cast<UChar32>(NextCodePoint(text, position));
    if (u_isalpha(c) == 0) continue;
    UErrorCode ignored = U_ZERO_ERROR;
    const UScriptCode script = c < 0x80 ? USCRIPT_LATIN : uscript_getScript(c, &ignored);
    if (script == USCRIPT_LATIN) {
      ++latin;
    } else {
      others[script == USCRIPT_HIRAGANA || script == USCRIPT_KATAKANA ? USCRIPT_HAN : script] +=
          kWeight;
    }
  }
  const auto most =
      std::ranges::max_element(others, {}, [](const auto& use) { return use.second; });
  return most != others.end() && most->second > latin ? most->first : USCRIPT_LATIN;
}

bool LooksForeign(std::string_view word) {
  static const auto function_words = [] {
    const auto words = Split(
        "das dem den der die ein eine ist mit nicht und von zu el en es la las los para por que se "
        "un una y de des du est et le les pour une che della di il non com da em os um een het "
        "niet van att det och som jest na nie bir ve dan yang",
        ' ');
    return std::unordered_set<std::string_view>(words.begin(), words.end());
  }();
  return function_words.contains(word) || CountCodePoints(word) != word.size();
}

}  // namespace

Language GuessLanguage(std::string_view text) {
  text = Sample(text);
  const UScriptCode script = MainScript(text);
  if (script != USCRIPT_LATIN) return {.script = script, .latin = false, .english = false};
  size_t count = 0;
  size_t english = 0;
  size_t foreign = 0;
  Words words(text);
  for (auto word = words.Next(); !word.empty(); word = words.Next(), ++count) {
    english += IsStopWord(word) ? 1 : 0;
    foreign += LooksForeign(word) ? 1 : 0;
  }
  return {.script = script, .latin = true, .english = foreign <= english || foreign * 10 < count};
}

}  // namespace discern::text
