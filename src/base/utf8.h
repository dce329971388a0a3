#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace discern {

// Decodes the code point at `position` and moves past it. Malformed bytes give U+FFFD.
char32_t NextCodePoint(std::string_view text, size_t& position);
void AppendCodePoint(std::string& text, char32_t code_point);

size_t CountCodePoints(std::string_view text);
// The first `count` code points, or all of `text`.
std::string_view FirstCodePoints(std::string_view text, size_t count);
// The last position at or before `position` that does not split a code point.
size_t CodePointStart(std::string_view text, size_t position);

bool IsValidUtf8(std::string_view bytes);
// Replaces malformed bytes with U+FFFD.
std::string ToValidUtf8(std::string_view bytes);
// The text of a file as an editor saved it: UTF-8 unless a byte-order mark names another encoding.
std::string DecodeText(std::string_view bytes);

// Outside text made fit for a label or message: one line, no control characters, ending in "…" if
// it had more than `limit` code points.
std::string OneLine(std::string_view text, size_t limit = 240);
// Replaces the characters that a terminal would obey; keeps tabs and line breaks.
std::string WithoutControls(std::string_view text);

}  // namespace discern
