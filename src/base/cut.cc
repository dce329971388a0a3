#include "base/cut.h"

#include "base/utf8.h"

namespace discern {
namespace {

// A slash ends a word, so that a long path or address keeps its start.
bool IsInWord(char c) { return c > ' ' && c <= '~' && c != '/' && c != '"'; }

}  // namespace

std::string_view FirstWholeWords(std::string_view text, size_t count) {
  size_t end = FirstCodePoints(text, count).size();
  if (end == text.size() || !IsInWord(text[end])) return text.substr(0, end);
  while (end > 0 && IsInWord(text[end - 1])) --end;
  return text.substr(0, end);
}

}  // namespace discern
