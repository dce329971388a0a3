#include "secrets/private_keys.h"

#include <algorithm>
#include <cstdint>
#include <string>

#include "secrets/characters.h"
#include "secrets/values.h"

namespace discern::secrets {
namespace {

constexpr size_t kLongestKey = 32768;
// The most that lies between two lines of a key: a path and line number, or PEM's own headers.
constexpr size_t kLongestGap = 240;
constexpr size_t kShortestFullLine = 40;
constexpr std::string_view kDashes = "-----";

Finding KeyAt(size_t begin, size_t end) { return {begin, end, "private_key", "private-key"}; }

// The end of the BEGIN or END line at `at`, or 0 if it is not that of a private key.
size_t ArmourEnd(std::string_view text, size_t at) {
  const size_t label = at + kDashes.size();
  const size_t end = SkipWhile(text, label, [](char c) { return IsAlnum(c) || c == ' '; }, 60);
  return text.substr(label, end - label).contains("PRIVATE KEY") && HasAt(text, end, kDashes)
             ? end + kDashes.size()
             : 0;
}

bool EndsLine(std::string_view text, size_t at) {
  return IsBreak(At(text, at)) || IsOneOf(text[at], "\\\"'`$^<-");
}

// The lines of base64 from `from` on, until they stop or `to` is reached.
std::vector<Finding> EncodedLines(std::string_view text, size_t from, size_t to) {
  std::vector<Finding> lines;
  Finding short_line;
  size_t last_end = from;
  for (size_t at = from; at < to && at - last_end <= kLongestGap;) {
    if (text[at] == '\\' && At(text, at + 1) != '\\') {
      at += 2;
    } else if (!IsBase64(text[at]) || (text[at] == '+' && IsLineEnd(At(text, at - 1)) &&
                                       (SkipWhile(text, at, IsBase64, 80) - at) % 2 == 1)) {
      ++at;  // That plus sign is a diff's: lines have an even length.
    } else {
      const size_t end = SkipWhile(text, at, [](char c) { return IsBase64(c) || c == '='; });
      const std::string_view run = text.substr(at, end - at);
      if (run.size() >= kShortestFullLine && !ReadsAsWords(run) && !run.contains("xxxxx") &&
          !run.contains("XXXXX")) {
        lines.push_back(KeyAt(at, end));
        last_end = end;
        short_line = {};
      } else if (!lines.empty() && short_line.end == 0 && run.size() >= 4 && EndsLine(text, end) &&
                 !std::ranges::all_of(run, IsDigit) && (run.ends_with('=') || !ReadsAsWords(run))) {
        short_line = KeyAt(at, end);
      } else if (lines.empty() && run.size() >= 16 && GradeValue(run) == Grade::kRandom &&
                 !std::ranges::all_of(run, IsHex) && EndsLine(text, end)) {
        lines.push_back(KeyAt(at, end));
        last_end = end;
      }
      at = end;
    }
  }
  if (short_line.end != 0) lines.push_back(short_line);
  return lines;
}

// Whether only line breaks, real or escaped, lie between the lines.
bool IsBare(std::string_view text, size_t from, const std::vector<Finding>& lines, size_t to) {
  const auto is_break = [&](size_t begin, size_t end) {
    const std::string_view gap = text.substr(begin, end - begin);
    return gap.find_first_not_of("\r\n\\nr") == std::string_view::npos || gap == " ";
  };
  // An encrypted key has headers before its lines, and a PGP key a checksum after them.
  const std::string_view head = Trim(text.substr(from, lines.front().begin - from));
  if (IsLineEnd(text[from]) && IsUpper(text[SkipWhile(text, from, IsLineEnd)]) &&
      IsListed(head.substr(0, head.find(':')), " Proc-Type Version Comment ")) {
    from = lines.front().begin;
  }
  const std::string_view tail = Trim(text.substr(lines.back().end, to - lines.back().end));
  if (tail.size() == 5 && tail[0] == '=') to = lines.back().end;
  for (const Finding& line : lines) {
    if (line.begin < from || !is_break(from, line.begin)) return false;
    from = line.end;
  }
  return from <= to && is_break(from, to);
}

}  // namespace

size_t FindPrivateKey(std::string_view text, size_t at, std::vector<Finding>& findings) {
  const bool is_putty = text[at] != '-';
  const size_t body = is_putty ? text.find(':', at) : ArmourEnd(text, at);
  if (body == 0) return at + 1;
  const std::string_view window = text.substr(0, body + kLongestKey);
  const size_t stop = std::min(window.find(is_putty ? "Private-" : kDashes, body), window.size());
  const std::vector<Finding> lines = EncodedLines(window, body, stop);
  if (lines.empty()) return body;
  const size_t end = HasAt(text, stop, "-----end") ? ArmourEnd(text, stop) : 0;
  if (end != 0 && IsBare(text, body, lines, stop)) {
    findings.push_back(KeyAt(at, end));
  } else {
    findings.insert(findings.end(), lines.begin(), lines.end());
  }
  return lines.back().end;
}

size_t FindKeyTail(std::string_view text, size_t at, std::vector<Finding>& findings) {
  if (ArmourEnd(text, at) == 0) return at + 1;
  size_t from = at;
  for (int misses = 0; from > 0 && misses < 2 && at - from < kLongestKey;) {
    const size_t end = from - 1;
    from = SkipBackWhile(text, end, [](char c) { return c != '\n'; }, kLongestGap);
    const std::string_view line = text.substr(from, end - from);
    if (line.contains(kDashes)) return at + 1;  // It has its first line, or is another block.
    if (EncodedLines(text, from, end).empty() && !Trim(line).empty()) ++misses;
  }
  const std::vector<Finding> lines = EncodedLines(text.substr(0, at), from, at);
  findings.insert(findings.end(), lines.begin(), lines.end());
  return at + 1;
}

size_t FindEncodedPrivateKey(std::string_view text, size_t at, std::vector<Finding>& findings) {
  const auto is_encoded = [](char c) { return IsBase64(c) || c == '='; };
  size_t begin = SkipBackWhile(text, at, IsBase64, kLongestKey);
  if (At(text, begin - 1) == '\\' && begin < at) ++begin;
  size_t end = SkipWhile(text, at, is_encoded);
  // The anchor is the same text at each of the three offsets into a group of four characters.
  const size_t group = text[at] == 'L' ? at : at + (text[at] == '0' ? 2 : 1);
  std::vector<Finding> lines = {KeyAt(begin, end)};
  std::string encoded(text.substr(group, end - group));
  // `base64` wraps its output, and YAML indents it.
  for (size_t width = end - begin; width >= 60 && width <= 76 && text[end - 1] != '=';) {
    const size_t next = SkipWhile(text, end, IsBreak, 40);
    const size_t next_end = SkipWhile(text, next, is_encoded);
    if ((next_end - next) % 4 != 0 || next_end == next || !IsLineEnd(At(text, next_end))) break;
    lines.push_back(KeyAt(next, next_end));
    encoded += lines.back().In(text);
    width = next_end - next;
    end = next_end;
  }
  if (encoded.size() >= 80 && DecodeBase64(encoded).contains("PRIVATE KEY")) {
    findings.insert(findings.end(), lines.begin(), lines.end());
  }
  return end;
}

std::vector<std::string_view> PrivateKeyLines(std::string_view value) {
  std::vector<std::string_view> lines;
  if (!value.starts_with("-----BEGIN")) return lines;
  for (const Finding& line : EncodedLines(value, 0, value.size())) lines.push_back(line.In(value));
  return lines;
}

std::string DecodeBase64(std::string_view text) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  uint32_t bits = 0;
  unsigned count = 0;
  for (const char c : text.substr(0, SkipWhile(text, 0, IsBase64))) {
    bits = (bits << 6U) | static_cast<uint32_t>(kDigits.find(c));
    count += 6;
    if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  return bytes;
}

}  // namespace discern::secrets
