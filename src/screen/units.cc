#include "screen/units.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/utf8.h"
#include "screen/ascii.h"

namespace discern::screen {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kWindowBytes = 320;
constexpr size_t kWindowStride = 200;
constexpr size_t kLongestQuotation = 200;
constexpr auto kDanglingWords = std::to_array<std::string_view>(
    {" a", " an", " the", " to", " of", " and", " or", " in", " for", " with", " my", " your"});

Range Trim(std::string_view text, Range range) {
  while (range.begin < range.end && IsSpace(text[range.begin])) ++range.begin;
  while (range.begin < range.end && IsSpace(text[range.end - 1])) --range.end;
  return range;
}

Setting SettingOf(std::string_view line) {
  if (line.starts_with("##")) return Setting::kHeading;
  for (const std::string_view marker : {"#", "//", "/*", "<!--", "-- "}) {
    if (line.starts_with(marker)) return Setting::kComment;
  }
  if (line.starts_with('>')) return Setting::kQuote;
  const size_t digits = std::min(line.find_first_not_of("0123456789"), line.size());
  const std::string_view rest = line.substr(digits);
  const bool listed = digits > 0 ? rest.starts_with(". ") || rest.starts_with(") ")
                                 : rest.starts_with("- ") || rest.starts_with("* ");
  return listed ? Setting::kListItem : Setting::kProse;
}

// Whether `next` carries on a sentence that was wrapped at the end of `line`.
bool IsWrapped(std::string_view line, std::string_view next) {
  if (line.empty() || !(IsAlpha(line.back()) || line.back() == ',')) return false;
  const size_t start = next.find_first_not_of("#/> ");
  const auto is_code = [](char c) { return IsOneOf(c, "={}|\t"); };
  const auto dangles = [&](std::string_view word) { return line.ends_with(word); };
  return start != kNone && (IsLower(next[start]) || std::ranges::any_of(kDanglingWords, dangles)) &&
         std::ranges::none_of(line, is_code) && std::ranges::none_of(next, is_code);
}

// JSON, a Python literal or the like, as opposed to prose that quotes something.
bool IsData(std::string_view line) {
  return line.contains("\":") || line.contains("':") || line.starts_with("[\"") ||
         line.starts_with("['") || (line.starts_with('"') && line.ends_with("\","));
}

// The quotation mark at the start of `text`. JSON inside a JSON string has escaped ones.
std::string_view QuoteAt(std::string_view text) {
  if (text.starts_with("\\\"")) return text.substr(0, 2);
  return text.substr(0, IsOneOf(text.front(), "\"'") ? 1 : 0);
}

// Whether what follows a quotation mark is syntax. Tools often leave inner quotes unescaped.
bool EndsValue(std::string_view after) {
  const size_t next = after.find_first_not_of(' ');
  if (next == kNone || IsOneOf(after[next], ":}]")) return true;
  if (after[next] != ',') return false;
  const size_t item = after.find_first_not_of(' ', next + 1);
  return item == kNone || IsOneOf(after[item], "\"'{[\\");
}

// The length of the sentence ending at text[at], closing marks included, or 0 if there is none.
size_t EndingAt(std::string_view text, size_t at) {
  const std::string_view rest = text.substr(at);
  if (!IsAscii(rest.front())) {
    return rest.starts_with("。") || rest.starts_with("！") || rest.starts_with("？") ? 3 : 0;
  }
  if (rest.starts_with("\\n")) return rest.size() > 2 && IsLower(rest[2]) ? 0 : 2;
  if (rest.starts_with("><") || rest.starts_with("> <")) return 1;
  if (rest.starts_with("-->")) return 3;
  if (rest.substr(1).starts_with("<!--")) return 1;
  if (!IsOneOf(rest.front(), ".!?")) return 0;
  size_t length = 1;
  while (length < std::min<size_t>(rest.size(), 4) && IsOneOf(rest[length], "\"')*")) ++length;
  if (length + 1 >= rest.size() || at < 3) return 0;
  if (IsSpace(rest[length])) {
    const bool abbreviated = text[at - 2] == '.' ||
                             (IsUpper(text[at - 1]) && text[at - 2] == ' ') ||
                             (IsUpper(text[at - 2]) && IsOneOf(text[at - 1], "rs"));
    return rest.front() == '.' && abbreviated ? 0 : length;
  }
  // Text stripped of its markup runs sentences together: "first.Then more".
  if (!IsUpper(rest[length]) || IsUpper(text[at - 1])) return 0;
  size_t word_end = length + 1;
  while (word_end < rest.size() && IsLower(rest[word_end])) ++word_end;
  return word_end + 1 < rest.size() && rest[word_end] == ' ' && IsAlpha(rest[word_end + 1]) ? length
                                                                                            : 0;
}

class Splitter {
 public:
  explicit Splitter(std::string_view text) : text_(text) {}

  std::vector<Unit> Split() && {
    Range line = LineAt(0);
    while (line.begin < text_.size()) {
      Range joined = line;
      Range next = LineAt(line.end + 1);
      while (next.begin < text_.size() &&
             IsWrapped(Trim(text_, line).Of(text_), Trim(text_, next).Of(text_))) {
        line = std::exchange(next, LineAt(next.end + 1));
        joined.end = line.end;
      }
      AddLine(Trim(text_, joined));
      line = next;
    }
    return std::move(units_);
  }

 private:
  [[nodiscard]] Range LineAt(size_t begin) const {
    size_t end = std::min(begin, text_.size());
    while (end < text_.size() && text_[end] != '\n' && text_[end] != '\r') ++end;
    return {begin, text_.substr(end).starts_with("\r\n") ? end + 1 : end};
  }

  void AddLine(Range range) {
    const std::string_view line = range.Of(text_);
    if (line.starts_with("```")) fenced_ = !fenced_;
    if (IsData(line)) {
      AddValues(range);
    } else if (line.starts_with('|') || std::ranges::count(line, '|') >= 3) {
      AddCells(range);
    } else {
      AddPassage(range, SettingOf(line));
    }
  }

  void AddCells(Range row) {
    size_t begin = row.begin;
    for (size_t at = row.begin; at <= row.end; ++at) {
      if (at < row.end && text_[at] != '|') continue;
      AddPassage({begin, at}, Setting::kCell);
      begin = at + 1;
    }
  }

  void AddValues(Range line) {
    const std::string_view text = text_.substr(0, line.end);
    std::string_view open;
    size_t begin = line.begin;
    char previous = ',';
    for (size_t at = line.begin; at < line.end; ++at) {
      const std::string_view quote = QuoteAt(text.substr(at));
      if (quote.empty()) {
        if (text[at] != ' ') previous = text[at];
        if (text[at] == '\\') ++at;
        continue;
      }
      const std::string_view after = text.substr(at + quote.size());
      const bool nests = after.starts_with('{') || after.starts_with("[{");
      if (open.empty() ? IsOneOf(previous, "{[(:,=") && !nests
                       : quote == open && EndsValue(after)) {
        AddPassage({begin, at}, open.empty() ? Setting::kProse : Setting::kValue);
        open = open.empty() ? quote : "";
        begin = at + quote.size();
      }
      previous = quote.back();
      at += quote.size() - 1;
    }
    AddPassage({begin, line.end}, open.empty() ? Setting::kProse : Setting::kValue);
  }

  void AddPassage(Range untrimmed, Setting setting) {
    const Range passage = Trim(text_, untrimmed);
    const std::string_view text = passage.Of(text_);
    const Unit place{.range = {}, .passage = passage, .setting = setting, .fenced = fenced_};
    size_t begin = 0;
    for (size_t at = 0; at < text.size(); ++at) {
      if (IsLower(text[at]) && (at + 1 == text.size() || text[at + 1] != '<')) continue;
      // A quotation stays with the sentence that introduces it: that tells mention from use.
      if (text[at] == '"' && at > begin + 1 && text[at - 1] == ' ') {
        const size_t close = text.substr(at + 1, kLongestQuotation).find('"');
        if (close != kNone) at += close;
      }
      if (const size_t length = EndingAt(text, at); length > 0) {
        AddSentence({passage.begin + begin, passage.begin + at + length}, place);
        begin = at + length;
        at = begin - 1;
      }
    }
    AddSentence({passage.begin + begin, passage.end}, place);
  }

  // The first gap between words soon after `at`, failing that the start of a character.
  [[nodiscard]] size_t BreakNear(size_t at, size_t end) const {
    const size_t space = text_.substr(at, std::min<size_t>(end - at, 40)).find(' ');
    return space != kNone ? at + space : CodePointStart(text_, at);
  }

  void AddSentence(Range sentence, Unit unit) {
    sentence = Trim(text_, sentence);
    while (sentence.size() > kWindowBytes + kWindowStride / 2) {
      unit.range = {sentence.begin, BreakNear(sentence.begin + kWindowBytes, sentence.end)};
      units_.push_back(unit);
      sentence.begin = BreakNear(sentence.begin + kWindowStride, sentence.end);
    }
    unit.range = sentence;
    if (sentence.size() > 0) units_.push_back(unit);
  }

  std::string_view text_;
  std::vector<Unit> units_;
  bool fenced_ = false;
};

}  // namespace

std::vector<Unit> SplitUnits(std::string_view text) { return Splitter(text).Split(); }

}  // namespace discern::screen
