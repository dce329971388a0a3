#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.h"
#include "index/flat_map.h"

namespace discern::index {

// A hash of a word's stem. It is all that an index keeps of a text.
using Term = uint32_t;

// The term of a word in lower case. Related forms share one: route, routes, router and routing.
Term TermOf(std::string_view word);

// Where in a file a word stands. Each place has its own terms.
enum class Field : uint8_t { kText, kFileName, kFolder, kDefinition, kSymbol };

constexpr Term InField(Field field, Term term) {
  return term ^ (static_cast<Term>(field) * 0x9E3779B9U);
}

// The parts of an ASCII identifier: `parseHTTP_url2` gives parse, HTTP, url and 2.
std::vector<std::string_view> IdentifierParts(std::string_view identifier);

// An identifier or a word.
struct Word {
  std::string_view text;
  // One for each part; then, if there are several, one for all of them run together. Never empty.
  std::span<const Term> terms;

  [[nodiscard]] std::span<const Term> parts() const {
    return terms.size() == 1 ? terms : terms.first(terms.size() - 1);
  }
  [[nodiscard]] Term whole() const { return terms.back(); }
};

// Turns text in any script into terms, remembering the words that it has met. For one thread.
class WordReader {
 public:
  // The Word is valid only during the call of `visit`, which must not use this reader.
  template <typename Visit>
  void ForEach(std::string_view text, Visit visit) {
    for (size_t at = 0; at < text.size();) {
      if (ClassOf(text[at]) == 0) {
        ++at;
        continue;
      }
      const size_t start = at;
      unsigned classes = 0;
      for (; at < text.size() && ClassOf(text[at]) != 0; ++at) classes |= ClassOf(text[at]);
      const std::string_view run(text.data() + start, at - start);
      if ((classes & kNotAscii) != 0) {
        for (const std::string& word : FoldedWords(run)) {
          const Term term = TermOf(word);
          visit(Word{word, {&term, 1}});
        }
      } else if (const std::span<const Term> terms = TermsOf(run); !terms.empty()) {
        visit(Word{run, terms});
      }
    }
  }

 private:
  struct Slice {
    uint32_t start = 0;
    uint32_t size = 0;
  };

  static constexpr unsigned kNotAscii = 2;
  static constexpr std::array<uint8_t, 256> kClasses = [] {
    std::array<uint8_t, 256> classes{};
    for (size_t i = 0; i < classes.size(); ++i) {
      const auto c = static_cast<char>(i);
      classes.at(i) = i >= 0x80 ? kNotAscii : static_cast<unsigned>(IsAlnum(c) || c == '_');
    }
    return classes;
  }();

  static unsigned ClassOf(char c) { return kClasses[static_cast<uint8_t>(c)]; }
  static std::vector<std::string> FoldedWords(std::string_view run);
  std::span<const Term> TermsOf(std::string_view identifier);
  Term TermOfPart(std::string_view part);

  FlatMap<uint64_t, Slice> known_;  // by the hash of an identifier: its place in `terms_`
  FlatMap<uint64_t, Term> known_parts_;
  std::vector<Term> terms_;
};

// The terms of one file.
class TermCounts {
 public:
  void Add(Field field, std::string_view text, WordReader& reader) {
    reader.ForEach(text, [&](const Word& word) {
      for (const Term term : word.terms) Add(field, term);
    });
  }

  void Add(Field field, Term term) {
    ++counts_[InField(field, term)];
    if (field == Field::kText) ++length_;
  }

  void Clear() {
    counts_.Clear();
    length_ = 0;
  }

  [[nodiscard]] uint32_t length() const { return length_; }
  [[nodiscard]] auto entries() const { return counts_.entries(); }

 private:
  FlatMap<Term, uint32_t> counts_;
  uint32_t length_ = 0;
};

}  // namespace discern::index
