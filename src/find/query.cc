#include "find/query.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>

#include "base/embedded.h"
#include "base/strings.h"
#include "index/word_set.h"
#include "text/words.h"

namespace discern::find {

std::span<const EmbeddedFile> VocabularyFiles();

namespace {

using index::Term;
using index::TermOf;

constexpr float kSynonym = 0.3F;
constexpr float kAbbreviation = 0.3F;
constexpr float kAcronym = 0.3F;
constexpr float kVagueWord = 0.7F;
constexpr size_t kMinAbbreviation = 4;
// The first line of a bug report is its title, and only the title's words get variants.
constexpr float kBodyWord = 0.25F;
constexpr size_t kMaxTitleWords = 40;
constexpr size_t kMaxConcepts = 400;
constexpr size_t kMaxPhraseWords = 2000;
constexpr size_t kMaxNames = 64;

const std::unordered_multimap<Term, Term>& Synonyms() {
  static const auto kSynonyms = [] {
    std::unordered_multimap<Term, Term> synonyms;
    for (const std::string_view line : SplitLines(VocabularyFiles().front().bytes)) {
      if (line.starts_with('#')) continue;
      std::vector<Term> group;
      for (const std::string_view word : Split(line, ' ')) group.push_back(TermOf(word));
      for (const Term one : group) {
        for (const Term other : group) synonyms.emplace(one, other);
      }
    }
    return synonyms;
  }();
  return kSynonyms;
}

bool IsVague(std::string_view word) {
  static const index::WordSet kWords(
      "implementation implement implemented implements work works handle handled handles handling "
      "logic code use used uses using mechanism mechanisms internals support function functions "
      "functionality system management main defined");
  return kWords.Has(word);
}

void AddVariant(Concept& to, Term term, float strength) {
  const auto known = std::ranges::find(to.variants, term, &Concept::Variant::term);
  if (known == to.variants.end()) {
    to.variants.push_back({term, strength});
  } else {
    known->strength = std::max(known->strength, strength);
  }
}

class Parser {
 public:
  explicit Parser(Query& query) : query_(query) {}

  void Read(const index::Word& word, bool in_title) {
    const std::string lower = ToLower(word.text);
    ++words_;
    if (const Term trigram = trigrams_.Push(word.whole());
        words_ >= 3 && words_ < kMaxPhraseWords) {
      query_.trigrams.push_back(trigram);
    }
    if (!query_.is_name && text::IsStopWord(lower)) {
      EndPhrase();
      return;
    }
    test_word_ = false;
    in_title = in_title && ++title_words_ <= kMaxTitleWords;
    const float weight = in_title ? 1 : kBodyWord;
    const size_t parts = word.parts().size();
    NoteSymbol(word);
    if (parts > 1) {
      const auto texts = index::IdentifierParts(word.text);
      for (size_t i = 0; i < parts; ++i) {
        Add(ToLower(texts[i]), word.terms[i], weight / std::sqrt(static_cast<float>(parts)));
      }
      phrase_.clear();
    }
    const auto place = Add(lower, word.whole(), IsVague(lower) ? weight * kVagueWord : weight);
    if (!place || !in_title || (query_.is_name && !query_.is_plain_word) || parts > 1) return;
    if (!query_.is_report) NoteWish(lower);
    if (std::ranges::all_of(lower, IsAlnum)) Expand(*place, word.whole());
  }

  // "Tests for the cache" and "cache tests" ask for tests; "the test runner" does not.
  void EndPhrase() {
    query_.wants_tests |= test_word_;
    phrase_.clear();
  }

 private:
  std::optional<size_t> Add(const std::string& word, Term term, float weight) {
    if (const auto known = places_.find(term); known != places_.end()) {
      // Each repeat adds less than the one before.
      float& total = query_.concepts[known->second].weight;
      total = std::cbrt(total * total * total + weight * weight * weight);
      return known->second;
    }
    if (query_.concepts.size() >= kMaxConcepts) return std::nullopt;
    query_.concepts.push_back(
        {.word = word, .stem = text::Stem(word), .variants = {{term, 1}}, .weight = weight});
    return places_[term] = query_.concepts.size() - 1;
  }

  void NoteSymbol(const index::Word& word) {
    const bool capitalised = IsUpper(word.text.front()) && std::ranges::any_of(word.text, IsLower);
    if (query_.is_name) query_.symbols.clear();
    const bool is_symbol = query_.is_name || word.parts().size() > 1 || (capitalised && words_ > 1);
    if (is_symbol && query_.symbols.size() < kMaxNames &&
        std::ranges::count(query_.symbols, word.text, &Symbol::name) == 0) {
      query_.symbols.push_back({std::string(word.text), word.whole()});
    }
  }

  void NoteWish(std::string_view word) {
    static const index::WordSet kTests("test tests tested spec specs fixture fixtures mock mocks");
    static const index::WordSet kExamples("example examples sample demo benchmark benchmarks");
    static const index::WordSet kProse(
        "docs documentation documented readme guide tutorial manual changelog licence license");
    static const index::WordSet kData(
        "yaml yml toml css html ci workflow manifest docker dockerfile makefile "
        "locale locales translation translations i18n localization");
    test_word_ = kTests.Has(word);
    query_.mentions_tests |= test_word_;
    query_.wants_examples |= kExamples.Has(word);
    query_.wants_prose |= kProse.Has(word);
    query_.wants_data |= kData.Has(word);
  }

  // Adds what code may write instead: synonyms, the word cut short, "web socket" as one word, and
  // the initials of "server sent events".
  void Expand(size_t place, Term term) {
    Concept& added = query_.concepts[place];
    for (auto [it, end] = Synonyms().equal_range(term); it != end; ++it) {
      AddVariant(added, it->second, kSynonym);
    }
    for (size_t size = kMinAbbreviation; size + 1 < added.word.size(); ++size) {
      AddVariant(added, TermOf(added.word.substr(0, size)), kAbbreviation);
    }
    phrase_.push_back(place);
    for (size_t words = 2; words <= std::min<size_t>(4, phrase_.size()); ++words) {
      const auto last = std::span(phrase_).last(words);
      std::string joined;
      for (const size_t one : last) {
        joined += query_.concepts[one].word.substr(0, words == 2 ? std::string::npos : 1);
      }
      if (text::IsStopWord(joined)) continue;
      for (const size_t one : last) {
        AddVariant(query_.concepts[one], TermOf(joined), words == 2 ? 1 : kAcronym);
      }
    }
  }

  Query& query_;
  std::unordered_map<Term, size_t> places_;  // in query_.concepts
  std::vector<size_t> phrase_;               // the plain words since the last other word
  Trigrams trigrams_;
  bool test_word_ = false;  // the last word was one
  size_t words_ = 0;
  size_t title_words_ = 0;
};

std::vector<std::string> PathsIn(std::string_view text) {
  std::vector<std::string> paths;
  std::string word;
  for (const char c : std::string(text) + ' ') {
    if (IsAlnum(c) || std::string_view("_-./\\").contains(c)) {
      word += c == '\\' ? '/' : c;
      continue;
    }
    while (word.ends_with('.')) word.pop_back();
    if (word.contains('.') && paths.size() < kMaxNames && std::ranges::count(paths, word) == 0) {
      paths.push_back(word);
    }
    word.clear();
  }
  return paths;
}

}  // namespace

Query Query::Parse(std::string_view text) {
  text = Trim(text);
  Query query;
  query.is_name = std::ranges::all_of(text, [](char c) { return c > ' ' && c != '-' && c != '/'; });
  query.is_plain_word = std::ranges::all_of(text, IsLower);
  query.is_report = text.contains('\n');
  query.asks_how = EqualsIgnoringCase(text.substr(0, 4), "how ");
  query.paths = PathsIn(text);
  Parser parser(query);
  index::WordReader reader;
  const size_t title_end = std::min(text.find('\n'), text.size());
  reader.ForEach(text.substr(0, title_end), [&](const auto& word) { parser.Read(word, true); });
  reader.ForEach(text.substr(title_end), [&](const auto& word) { parser.Read(word, false); });
  parser.EndPhrase();
  return query;
}

}  // namespace discern::find
