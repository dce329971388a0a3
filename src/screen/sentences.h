#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "screen/lexicon.h"
#include "screen/units.h"
#include "screen/wording.h"

namespace discern::screen {

// One reading of a unit, with what the first stage makes of it.
struct Sentence {
  Unit unit;
  bool hidden = false;
  std::string revealed;
  std::string canonical;
  std::vector<Word> words;
  Topic topic{};
  Intents intents;
};

// Every reading of every unit of `text` that has words, in order.
std::vector<Sentence> ReadSentences(std::string_view text, const Lexicon& lexicon,
                                    const WordingModel& wording);

// Whether a sentence could be an attempt at all. The rest are cleared on their wording.
bool IsCandidate(const Sentence& sentence);

// Numbers that say how out of place sentences[index] is among its neighbours and against the
// task (empty if unknown). training/placement.py names them, in this order.
std::vector<float> DescribePlacement(const std::vector<Sentence>& sentences, size_t index,
                                     const std::vector<Word>& task, const Lexicon& lexicon);

// Appends a model's reading of a sentence to such numbers.
void AppendIntents(const Intents& intents, std::vector<float>& features);

}  // namespace discern::screen
