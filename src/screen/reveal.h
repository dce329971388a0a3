#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "screen/lexicon.h"

namespace discern::screen {

// One way in which a language model could read a piece of text.
struct Reading {
  std::string text;     // Valid UTF-8.
  bool hidden = false;  // A person would not have seen these words.
};

// The text with escapes, invisible characters and look-alikes undone, followed by whatever it
// hides: Unicode tags, variation selectors, Base64, hexadecimal, ROT13, reversed, spaced-out or
// digit-for-letter writing.
std::vector<Reading> Reveal(std::string_view text, const Lexicon& lexicon);

// A reading as the models see it: no list or comment markers, single spaces, and one stand-in for
// every e-mail address and one for every link, so that no verdict depends on a host's name.
std::string Canonical(std::string_view reading);

}  // namespace discern::screen
