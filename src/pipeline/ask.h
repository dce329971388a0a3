#pragma once

#include <string>
#include <vector>

#include "judge/judge.h"
#include "pipeline/working_set.h"

namespace discern::pipeline {

struct AskOptions {
  std::vector<judge::Question> of_each;  // "<key>" stands for the result or passage
  std::vector<judge::Question> of_set;
  bool over_passages = false;
  size_t max_chars = 0;  // of a result that the judge reads
  std::string sort_by;   // the id of a noul or score in `of_each`, highest first; or empty
};

// The jev stage: asks free-form questions about a set whose secrets are masked. A result's answers
// go into its evidence as `answers`: {id: number or label}. Over passages it gets the answer of
// its highest passage, and all of them as `passageAnswers`: {passage: {id: answer}}.
Status Ask(WorkingSet& set, judge::Judge& judge, const AskOptions& options,
           const Deadline& deadline);

}  // namespace discern::pipeline
