#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "index/terms.h"

namespace discern::find {

// One thing that a query speaks of, with the terms that code may use for it.
struct Concept {
  struct Variant {
    index::Term term = 0;
    float strength = 1;  // 1 for the word itself; less for a synonym or an abbreviation
  };

  std::string word;  // in lower case
  std::string stem;
  std::vector<Variant> variants;
  // At first, from the word's place in the query. The shortlist then folds in its rarity, and
  // makes all weights add up to 1, or a little more for a long query.
  float weight = 1;
};

// A word written as code writes names: `parse_url`, `Session`.
struct Symbol {
  std::string name;
  index::Term term = 0;
};

// Names each three words in a row by one number.
class Trigrams {
 public:
  index::Term Push(index::Term term) {
    const index::Term trigram = term + 31 * last_ + 961 * before_last_;
    before_last_ = std::exchange(last_, term);
    return trigram;
  }

 private:
  index::Term last_ = 0;
  index::Term before_last_ = 0;
};

struct Query {
  // `text` is a question, a name or a whole bug report.
  static Query Parse(std::string_view text);

  std::vector<Concept> concepts;
  std::vector<Symbol> symbols;
  std::vector<index::Term> trigrams;  // so that a pasted message finds the line that prints it
  std::vector<std::string> paths;     // words that may be file names or paths
  bool is_name = false;               // one name, perhaps qualified, and nothing else
  bool is_plain_word = false;  // that name is all in lower case, so it may be a topic instead
  bool is_report = false;  // several lines, which mention tests and files without asking for them
  bool asks_how = false;   // about a flow, which the larger files tend to hold
  bool wants_tests = false;
  bool mentions_tests = false;  // as "the test runner" does, without asking for them
  bool wants_examples = false;
  bool wants_prose = false;
  bool wants_data = false;
};

}  // namespace discern::find
