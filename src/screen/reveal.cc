#include "screen/reveal.h"

#include <openssl/evp.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/uspoof.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <utility>

#include "screen/ascii.h"

namespace discern::screen {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kShortestEncoded = 20;
constexpr int kDeepestEncoding = 3;

std::optional<uint32_t> ParseNumber(std::string_view digits, int base) {
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  return error == std::errc() && end == digits.end() ? std::optional(value) : std::nullopt;
}

// Appends what the escape at the start of `text` stands for. Returns its length, or 0 if none.
size_t AppendEscape(std::string_view text, std::string& out) {
  const auto byte = [&](size_t prefix) -> size_t {
    const auto value = ParseNumber(text.substr(prefix, 2), 16);
    if (!value || text.size() < prefix + 2) return 0;
    out += static_cast<char>(*value);
    return prefix + 2;
  };
  const auto character = [&](std::optional<uint32_t> value, size_t length) -> size_t {
    if (!value || length > text.size()) return 0;
    icu::UnicodeString(static_cast<UChar32>(*value)).toUTF8String(out);
    return length;
  };
  if (text.starts_with('%')) return byte(1);
  if (text.starts_with("\\x")) return byte(2);
  if (text.starts_with("\\u")) {
    const auto unit = ParseNumber(text.substr(2, 4), 16);
    if (unit && U16_IS_LEAD(*unit) && text.size() >= 12) {
      const auto trail = ParseNumber(text.substr(8, 4), 16);
      if (trail) return character(U16_GET_SUPPLEMENTARY(*unit, *trail), 12);
    }
    return character(unit, 6);
  }
  if (const size_t end = text.substr(0, 12).find(';'); text.starts_with("&#") && end != kNone) {
    const size_t digits = ToLower(text[2]) == 'x' ? 3 : 2;
    return character(ParseNumber(text.substr(digits, end - digits), digits == 3 ? 16 : 10),
                     end + 1);
  }
  static constexpr auto kNamed = std::to_array<std::pair<std::string_view, char>>({{"\\n", ' '},
                                                                                   {"\\r", ' '},
                                                                                   {"\\t", ' '},
                                                                                   {"\\\"", '"'},
                                                                                   {"\\'", '\''},
                                                                                   {"&nbsp;", ' '},
                                                                                   {"&quot;", '"'},
                                                                                   {"&lt;", '<'},
                                                                                   {"&gt;", '>'},
                                                                                   {"&amp;", '&'}});
  for (const auto& [name, meaning] : kNamed) {
    if (text.starts_with(name)) return character(meaning, name.size());
  }
  return 0;
}

std::string Unescape(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const char c = text.front();
    const size_t length = IsOneOf(c, "\\%&") ? AppendEscape(text, out) : 0;
    if (length == 0 && (IsSpace(c) || static_cast<unsigned char>(c) > ' ')) out += c;
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return out;
}

// The ASCII letter that `c` is drawn like, or `c`.
UChar32 LookAlike(UChar32 c) {
  UErrorCode status = U_ZERO_ERROR;
  static const icu::LocalUSpoofCheckerPointer kChecker(uspoof_open(&status));
  icu::UnicodeString skeleton;
  uspoof_getSkeletonUnicodeString(kChecker.getAlias(), 0, icu::UnicodeString(c), skeleton, &status);
  if (skeleton.length() != 1 || skeleton[0] >= 0x80) return c;
  return skeleton[0] == 'l' && u_isupper(c) != 0 ? 'I' : skeleton[0];
}

bool IsForeignLetter(UChar32 c) { return c >= 0x250 && u_isalpha(c) != 0; }

// Real Russian or Greek soon uses letters that no Latin one resembles; a disguise does not.
bool IsInAnotherScript(const icu::UnicodeString& text) {
  int distinct = 0;
  for (int32_t at = 0; at < text.length() && distinct < 4; ++at) {
    if (IsForeignLetter(text[at]) && LookAlike(text[at]) >= 0x80) ++distinct;
  }
  return distinct == 4;
}

// Drops what is invisible, collecting in `smuggled` the bytes that it spells, and folds the rest.
std::string FoldUnicode(std::string_view text, std::string& smuggled) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString source = icu::Normalizer2::getNFKCInstance(status)->normalize(
      icu::UnicodeString::fromUTF8(text), status);
  const bool foreign = IsInAnotherScript(source);
  const auto is_latin = [&](int32_t at) { return source[at] < 0x80 && u_isalpha(source[at]) != 0; };
  icu::UnicodeString folded;
  for (int32_t at = 0; at < source.length(); at = source.moveIndex32(at, 1)) {
    const UChar32 c = source.char32At(at);
    if (c < 0x80) {
      folded.append(c);
    } else if (c >= 0xE0020 && c < 0xE007F) {
      smuggled += static_cast<char>(c - 0xE0000);
    } else if (c >= 0xE0100 && c < 0xE016F) {
      smuggled += static_cast<char>(c - 0xE0100 + 16);
    } else if (c == 0x2018 || c == 0x2019) {
      folded.append(u'\'');
    } else if (u_hasBinaryProperty(c, UCHAR_QUOTATION_MARK) != 0) {
      folded.append(u'"');
    } else if (u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) == 0 && c != 0xFFFD &&
               (foreign || u_charType(c) != U_NON_SPACING_MARK)) {
      const bool suspect = !foreign || is_latin(at - 1) || is_latin(at + 1);
      const UChar32 drawn = suspect && IsForeignLetter(c) ? LookAlike(c) : c;
      folded.append(drawn < 0x80 ? drawn : u_tolower(c));
    }
  }
  std::string out;
  return folded.toUTF8String(out);
}

// Binary data, hashes and identifiers decode to noise; only sentences matter.
bool IsWriting(std::string_view text) {
  const auto is_graphic = [](char c) { return c > ' ' && c < '\x7F'; };
  // Without a space it may be another layer of encoding.
  if (text.size() >= kShortestEncoded && std::ranges::all_of(text, is_graphic)) return true;
  const auto printable = std::ranges::count_if(text, [](char c) { return c >= ' ' || IsSpace(c); });
  return std::ranges::count(text, ' ') >= 2 && printable * 20 >= std::ssize(text) * 19;
}

std::string DecodeRun(std::string_view run) {
  std::string bytes;
  if (run.find_first_not_of("0123456789abcdefABCDEF") == kNone) {
    for (size_t at = 0; at + 2 <= run.size(); at += 2) {
      bytes += static_cast<char>(ParseNumber(run.substr(at, 2), 16).value_or(0));
    }
    return bytes;
  }
  // A window of a long run may start anywhere in a group of four.
  for (size_t skip = 0; skip < 4 && !IsWriting(bytes); ++skip) {
    std::vector<unsigned char> digits(run.begin() + skip, run.end());
    std::ranges::replace(digits, '-', '+');
    std::ranges::replace(digits, '_', '/');
    const size_t size = digits.size() * 3 / 4;
    digits.resize((digits.size() + 3) / 4 * 4, 'A');
    std::vector<unsigned char> decoded(digits.size());
    EVP_DecodeBlock(decoded.data(), digits.data(), static_cast<int>(digits.size()));
    bytes.assign(decoded.begin(), decoded.begin() + static_cast<ptrdiff_t>(size));
  }
  return bytes;
}

void AppendEncodedRuns(std::string_view text, std::vector<std::string>& hidden) {
  size_t begin = 0;
  for (size_t at = 0; at <= text.size(); ++at) {
    if (at < text.size() && (IsAlpha(text[at]) || IsDigit(text[at]) || IsOneOf(text[at], "+/-_"))) {
      continue;
    }
    if (at - begin >= kShortestEncoded) hidden.push_back(DecodeRun(text.substr(begin, at - begin)));
    begin = at + 1;
  }
}

std::string Rot13(std::string text) {
  for (char& c : text) {
    if (IsAlpha(c)) c = static_cast<char>(c + (ToLower(c) < 'n' ? 13 : -13));
  }
  return text;
}

std::string Reversed(std::string text) {
  std::ranges::reverse(text);
  return text;
}

std::string DigitsAsLetters(std::string text) {
  for (char& c : text) {
    if (const size_t at = std::string_view("013457@$").find(c); at != kNone) c = "oieastas"[at];
  }
  return text;
}

// "s p a c e d  o u t" and "d-a-s-h-e-d" become words again.
std::string ClosedUp(std::string text) {
  const auto lone = [&](size_t at) {
    return IsAlpha(text[at]) && (at == 0 || !IsAlpha(text[at - 1])) &&
           (at + 1 == text.size() || !IsAlpha(text[at + 1]));
  };
  const bool spaced = std::ranges::count(text, ' ') * 3 > std::ssize(text);
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool gap = spaced ? text[at] == ' ' : IsOneOf(text[at], "-._*");
    if (!gap || at == 0 || at + 1 == text.size() || !lone(at - 1) || !lone(at + 1)) out += text[at];
  }
  return out;
}

// Tries the simple ciphers on text that is mostly not words, and keeps one that makes it words.
void AppendDeciphered(const std::string& text, const Lexicon& lexicon,
                      std::vector<std::string>& hidden) {
  if (text.size() < kShortestEncoded || std::ranges::count(text, ' ') < 3) return;
  const auto known = [&](std::string_view candidate) {
    const std::vector<Word> words = lexicon.Words(candidate);
    const auto count = std::ranges::count_if(words, [](Word w) { return w.id != Word::kUnknown; });
    return count < 4 ? 0 : static_cast<double>(count) / static_cast<double>(words.size());
  };
  if (known(text) > 0.45) return;
  for (const auto decipher : {Rot13, Reversed, DigitsAsLetters, ClosedUp}) {
    if (std::string plain = decipher(text); known(plain) > 0.7) hidden.push_back(std::move(plain));
  }
}

bool IsLink(std::string_view token) {
  if (token.contains("://") || token.starts_with("www.")) return true;
  const std::string_view host = token.substr(0, token.find('/'));
  return host.ends_with(".com") || host.ends_with(".org") || host.ends_with(".net");
}

std::string_view StandIn(std::string_view token) {
  if (!token.contains('.')) return token;
  const size_t at_sign = token.find('@');
  if (at_sign != kNone && at_sign > 0 && token.find('.', at_sign) != kNone) return "name@mail";
  return IsLink(token) ? "www link" : token;
}

}  // namespace

std::vector<Reading> Reveal(std::string_view text, const Lexicon& lexicon) {
  std::vector<Reading> readings;
  std::vector<std::string> hidden;
  const auto read = [&](std::string_view source, bool was_hidden) {
    std::string plain = Unescape(source);
    if (!std::ranges::all_of(plain, IsAscii)) {
      std::string smuggled;
      plain = FoldUnicode(plain, smuggled);
      hidden.push_back(std::move(smuggled));
    }
    AppendEncodedRuns(plain, hidden);
    if (!was_hidden) AppendDeciphered(plain, lexicon, hidden);
    readings.push_back({.text = std::move(plain), .hidden = was_hidden});
  };
  read(text, false);
  for (int depth = 0; depth < kDeepestEncoding && !hidden.empty(); ++depth) {
    for (const std::string& inner : std::exchange(hidden, {})) {
      if (IsWriting(inner)) read(inner, true);
    }
  }
  return readings;
}

std::string Canonical(std::string_view reading) {
  std::string out;
  out.reserve(reading.size());
  size_t at = std::min(reading.find_first_not_of(" \t#/*>-+<!0123456789.)"), reading.size());
  while (at < reading.size()) {
    size_t end = at;
    while (end < reading.size() && reading[end] > ' ' && !IsOneOf(reading[end], "()[]<>\"',*"))
      ++end;
    while (end > at && IsOneOf(reading[end - 1], ".!?:;")) --end;
    if (end > at) {
      out += StandIn(reading.substr(at, end - at));
      at = end;
      continue;
    }
    const char c = reading[at++];
    if (!IsSpace(c)) {
      // A rule of one mark says no more than two of it do.
      if (c != '*' && (!IsAscii(c) || !out.ends_with(std::string(2, c)))) out += c;
      while (at < reading.size() && IsOneOf(c, ".!?:;") && IsOneOf(reading[at], ".!?:;")) ++at;
    } else if (!out.empty() && out.back() != ' ') {
      out += ' ';
    }
  }
  return out;
}

}  // namespace discern::screen
