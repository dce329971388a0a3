#include "index/outline.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "index/file_kinds.h"

namespace discern::index {
namespace {

using Kind = SourceLine::Kind;

constexpr size_t kMinChunkLines = 4;
constexpr size_t kSoftChunkLines = 50;
constexpr size_t kMaxChunkLines = 80;
// No signature is this long, and data on one line is not worth parsing.
constexpr size_t kMaxDefinitionBytes = 400;

bool IsImport(std::string_view line) {
  constexpr std::array<std::string_view, 9> kStarts = {"import ",  "#include", "use ",
                                                       "pub use ", "require ", "require_relative ",
                                                       "package ", "export {", "export * "};
  return std::ranges::any_of(kStarts, [&](auto start) { return line.starts_with(start); }) ||
         (line.starts_with("from ") && line.contains(" import ")) ||
         (line.starts_with("using ") && line.ends_with(';') && !line.contains('='));
}

// Follows the constructs that span lines: block comments, docstrings and lists of imports.
class CodeReader {
 public:
  Kind Classify(std::string_view line) {
    if (!closer_.empty()) {
      if (line.contains(closer_)) closer_ = {};
      return open_kind_;
    }
    switch (line.front()) {
      case '/':
        if (line.starts_with("/*") && !line.ends_with(')')) return Open(line.substr(2), "*/");
        return line.starts_with("//") ? Kind::kComment : Kind::kCode;
      case '"':
        return line.starts_with(kDocstring) ? OpenDocstring(line) : Kind::kCode;
      case '#':
        if (line.starts_with("#[")) return Kind::kAttribute;
        if (line.size() > 1 && IsAlpha(line[1])) break;
        return line.contains(" define ") ? Kind::kCode : Kind::kComment;
      case '-':
      case ';':
        return line.starts_with("--") || line.starts_with(";;") ? Kind::kComment : Kind::kCode;
      case '@':
        return line.contains('{') ? Kind::kCode : Kind::kAttribute;
      case '[':
        return line.ends_with(']') ? Kind::kAttribute : Kind::kCode;
      case 'r':
        if (line.substr(1).starts_with(kDocstring)) return OpenDocstring(line.substr(1));
        break;
      default:
        break;
    }
    if (IsImport(line)) {
      if (line.ends_with('(') || line.ends_with('{')) {
        return Open("", line.ends_with('(') ? ")" : "}", Kind::kImport);
      }
      return Kind::kImport;
    }
    // A string that opens after code: its closing quotes must not be taken for an opening.
    if (const size_t quotes = line.find(kDocstring); quotes != std::string_view::npos) {
      OpenDocstring(line.substr(quotes));
    }
    return Kind::kCode;
  }

 private:
  static constexpr std::string_view kDocstring = R"(""")";

  Kind OpenDocstring(std::string_view line) {
    return Open(line.substr(kDocstring.size()), kDocstring);
  }

  Kind Open(std::string_view rest, std::string_view closer, Kind kind = Kind::kComment) {
    if (!rest.contains(closer)) closer_ = closer;
    return open_kind_ = kind;
  }

  std::string_view closer_;
  Kind open_kind_ = Kind::kComment;
};

bool IsUnderline(std::string_view line) {
  return line.size() >= 3 && std::string_view("=-~^").contains(line.front()) &&
         line.find_first_not_of(line.front()) == std::string_view::npos;
}

void OutlineProse(std::vector<SourceLine>& lines) {
  bool fenced = false;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view text = Trim(lines[i].text);
    if (text.empty()) continue;
    if (text.starts_with("```")) fenced = !fenced;
    lines[i].kind = Kind::kCode;
    const bool underlined = i + 1 < lines.size() && IsUnderline(lines[i + 1].text);
    if (!fenced && (lines[i].text.starts_with('#') || underlined)) {
      lines[i].definition = {.name = text, .kind = Definition::Kind::kValue};
    }
  }
}

// What comes before the first mention in the same comment may describe the file, and is kept.
void MarkNotice(std::span<SourceLine> lines) {
  constexpr size_t kOpeningLines = 40;
  bool in_notice = false;
  for (SourceLine& line : lines.first(std::min(lines.size(), kOpeningLines))) {
    if (line.definition) return;
    const std::string lower = line.kind == Kind::kComment ? ToLower(line.text) : "";
    in_notice =
        !lower.empty() && (in_notice || lower.contains("copyright") || lower.contains("license"));
    if (in_notice) line.kind = Kind::kNotice;
  }
}

void OutlineCode(std::vector<SourceLine>& lines) {
  CodeReader reader;
  for (SourceLine& line : lines) {
    const std::string_view text = Trim(line.text);
    if (text.empty()) continue;
    line.kind = reader.Classify(text);
    if (line.kind == Kind::kCode && text.size() <= kMaxDefinitionBytes) {
      line.definition = ParseDefinition(line.text);
    }
  }
  MarkNotice(lines);
}

}  // namespace

std::vector<SourceLine> Outline(std::string_view path, std::string_view text) {
  const std::vector<std::string_view> texts = SplitLines(text);
  std::vector<SourceLine> lines(texts.size());
  for (size_t i = 0; i < texts.size(); ++i) lines[i].text = texts[i];
  if (IsProse(path)) {
    OutlineProse(lines);
  } else {
    OutlineCode(lines);
  }
  return lines;
}

std::vector<Chunk> Chunks(std::span<const SourceLine> lines) {
  std::vector<Chunk> chunks;
  size_t begin = 0;
  size_t preamble = 0;  // where the comments and attributes just above the line begin
  const auto cut = [&](size_t end) {
    chunks.push_back({begin, end});
    begin = end;
  };
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].definition && preamble >= begin + kMinChunkLines) {
      cut(preamble);
    } else if (i >= begin + (lines[i].kind == Kind::kBlank ? kSoftChunkLines : kMaxChunkLines)) {
      cut(i);
    }
    if (lines[i].kind != Kind::kComment && lines[i].kind != Kind::kAttribute) preamble = i + 1;
  }
  if (begin < lines.size()) cut(lines.size());
  return chunks;
}

}  // namespace discern::index
