#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace discern::text {

// The words of UTF-8 text, in order and case-folded: runs of letters, marks and digits. Scripts
// written without spaces (Chinese, Japanese, Thai…) give every pair of adjacent characters instead,
// which needs no dictionary and matches as well as words do.
class Words {
 public:
  explicit Words(std::string_view text) : text_(text) {}

  // The next word, valid until the next call. Empty at the end.
  std::string_view Next();

 private:
  void ReadPair(char32_t first);

  std::string_view text_;
  size_t position_ = 0;
  size_t paired_until_ = 0;  // where the last pair ended
  std::string word_;
};

// The English stem of a folded word; a word that is not plain ASCII letters comes back unchanged.
std::string Stem(std::string_view word);

// Whether a folded word is one of English's function words, which say nothing of a topic.
bool IsStopWord(std::string_view word);

}  // namespace discern::text
