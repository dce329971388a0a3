#include "text/words.h"

#include <libstemmer.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <memory>
#include <unordered_set>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::text {
namespace {

enum class Kind { kSeparator, kSpaced, kUnspaced };

Kind KindOf(char32_t character) {
  if (character < 0x80) {
    return IsAlnum(static_cast<char>(character)) ? Kind::kSpaced : Kind::kSeparator;
  }
  const auto c = static_cast<UChar32>(character);
  if ((U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_ND_MASK)) == 0) return Kind::kSeparator;
  switch (u_getIntPropertyValue(c, UCHAR_LINE_BREAK)) {
    case U_LB_IDEOGRAPHIC:
    case U_LB_COMPLEX_CONTEXT:
    case U_LB_CONDITIONAL_JAPANESE_STARTER:
    case U_LB_NONSTARTER:
    case U_LB_H2:  // Korean has spaces, but joins particles to its words
    case U_LB_H3:
      return Kind::kUnspaced;
    default:
      return Kind::kSpaced;
  }
}

}  // namespace

std::string_view Words::Next() {
  word_.clear();
  while (position_ < text_.size()) {
    if (IsAlnum(text_[position_])) {
      word_ += ToLower(text_[position_++]);
      continue;
    }
    const size_t start = position_;
    const char32_t c = NextCodePoint(text_, position_);
    const Kind kind = KindOf(c);
    if (kind == Kind::kSpaced) {
      AppendCodePoint(word_, u_foldCase(static_cast<UChar32>(c), U_FOLD_CASE_DEFAULT));
      continue;
    }
    if (kind == Kind::kUnspaced && word_.empty()) {
      ReadPair(c);
    } else if (kind == Kind::kUnspaced) {
      position_ = start;
    }
    if (!word_.empty()) break;
  }
  return word_;
}

void Words::ReadPair(char32_t first) {
  size_t end = position_;
  const char32_t second = end < text_.size() ? NextCodePoint(text_, end) : U' ';
  if (KindOf(second) == Kind::kUnspaced) {
    AppendCodePoint(word_, first);
    AppendCodePoint(word_, second);
    paired_until_ = end;
  } else if (paired_until_ != position_) {
    AppendCodePoint(word_, first);
  }
}

std::string Stem(std::string_view word) {
  if (!std::ranges::all_of(word, IsLower)) return std::string(word);
  thread_local const std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer(
      sb_stemmer_new("english", "UTF_8"), sb_stemmer_delete);
  const sb_symbol* stem =
      sb_stemmer_stem(stemmer.get(), reinterpret_cast<const sb_symbol*>(word.data()),
                      static_cast<int>(word.size()));
  return {reinterpret_cast<const char*>(stem),
          static_cast<size_t>(sb_stemmer_length(stemmer.get()))};
}

bool IsStopWord(std::string_view word) {
  static const auto stop_words = [] {
    const auto words = Split(
        "a about an and any are as at be been being but by can could did do does for from had has "
        "have he her his how i if in into is it its me my of on or our s she should so than that "
        "the their them then there these they this those to was we were what when where which who "
        "whom whose why will with would you your",
        ' ');
    return std::unordered_set<std::string_view>(words.begin(), words.end());
  }();
  return stop_words.contains(word);
}

}  // namespace discern::text
