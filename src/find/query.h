#pragma once

#include <string>
#include <string_view>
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
  // makes all weights add up to 1.
  float weight = 1;
};

// A word written as code writes names: `parse_url`, `Session`.
struct Symbol {
  std::string name;
  index::Term term = 0;
};

struct Query {
  // `text` is a question, a name or a whole bug report.
  static Query Parse(std::string_view text);

  std::vector<Concept> concepts;
  std::vector<Symbol> symbols;
  std::vector<std::string> paths;  // words that may be file names or paths
  bool is_name = false;            // one name, perhaps qualified, and nothing else
  bool asks_how = false;           // about a flow, which the larger files tend to hold
  bool wants_tests = false;
  bool wants_examples = false;
  bool wants_prose = false;
  bool wants_data = false;
};

}  // namespace discern::find
