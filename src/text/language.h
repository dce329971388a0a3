#pragma once

#include <string_view>

namespace discern::text {

// A rough guess from a sample of the text, good enough to choose how to rank it.
struct Language {
  int script = 0;       // equal for texts in the same script; Chinese and Japanese count as one
  bool latin = true;    // also for text with no letters
  bool english = true;  // also for Latin text that shows no sign of another language, like code
};

Language GuessLanguage(std::string_view text);

}  // namespace discern::text
