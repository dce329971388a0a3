#include "setup/jsonc_text.h"

#include <algorithm>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::setup {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::unexpected<Error> WrongType(const JsoncText::Keys& path, std::string_view type) {
  const std::vector<std::string> keys(path.begin(), path.end());
  return Fail(ErrorCode::kInvalid, "`{}` is not {}", Join(keys, "."), type);
}

JsoncText::Keys ParentOf(const JsoncText::Keys& path) { return {path.begin(), path.end() - 1}; }

}  // namespace

Result<JsoncText> JsoncText::Parse(std::string text) {
  if (!IsValidUtf8(text)) return Fail(ErrorCode::kInvalid, "it is not saved as UTF-8");
  if (ReplaceAll(text, "\r\n", "").contains('\r')) {
    return Fail(ErrorCode::kInvalid, "it has a carriage return without a line feed");
  }
  if (IsBlankJson(text)) text += text.empty() || text.ends_with('\n') ? "{}\n" : "\n{}\n";
  DISCERN_TRY(ParseJsonObject(text));
  return JsoncText(std::move(text));
}

// The scanning below relies on the text being valid, which Parse checks and every edit preserves.

size_t JsoncText::SkipBlank(size_t at) const {
  while (at < text_.size()) {
    if (text_.compare(at, 2, "//") == 0) {
      at = std::min(text_.find('\n', at), text_.size());
    } else if (text_.compare(at, 2, "/*") == 0) {
      at = text_.find("*/", at + 2) + 2;
    } else if (IsSpace(text_[at])) {
      ++at;
    } else {
      break;
    }
  }
  return at;
}

size_t JsoncText::SkipValue(size_t at) const {
  if (text_[at] == '"') {
    while (text_[++at] != '"') at += text_[at] == '\\' ? 1 : 0;
    return at + 1;
  }
  if (text_[at] != '{' && text_[at] != '[') return text_.find_first_of(",]}/ \t\r\n", at);
  for (at = SkipBlank(at + 1); text_[at] != '}' && text_[at] != ']';) {
    at = SkipBlank(text_[at] == ',' || text_[at] == ':' ? at + 1 : SkipValue(at));
  }
  return at + 1;
}

std::vector<JsoncText::Node> JsoncText::Children(const Node& parent) const {
  const char opening = text_[parent.value_begin];
  if (opening != '{' && opening != '[') return {};
  std::vector<Node> children;
  for (size_t at = SkipBlank(parent.value_begin + 1); at + 1 < parent.end;) {
    Node child{.begin = at, .value_begin = at};
    if (opening == '{') {
      const size_t key_end = SkipValue(at);
      child.key = ParseJson(text_.substr(at, key_end - at))->as_string();
      child.value_begin = SkipBlank(SkipBlank(key_end) + 1);
    }
    child.end = SkipValue(child.value_begin);
    at = SkipBlank(child.end);
    if (text_[at] == ',') at = SkipBlank(at + 1);
    children.push_back(std::move(child));
  }
  return children;
}

std::optional<JsoncText::Node> JsoncText::Find(const Keys& path) const {
  const size_t root = SkipBlank(text_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  Node node{"", root, root, SkipValue(root)};
  for (const std::string_view key : path) {
    const std::vector<Node> children = Children(node);
    // Of a repeated key, readers take the last.
    const auto child = std::ranges::find(children.rbegin(), children.rend(), key, &Node::key);
    if (child == children.rend()) return std::nullopt;
    node = *child;
  }
  return node;
}

Json JsoncText::Get(const Keys& path) const {
  const auto node = Find(path);
  return node ? *ParseJson(text_.substr(node->value_begin, node->end - node->value_begin)) : Json();
}

std::string JsoncText::IndentAt(size_t at) const {
  const size_t line = text_.rfind('\n', at) + 1;
  return text_.substr(line, text_.find_first_not_of(" \t", line) - line);
}

std::string JsoncText::LineBreak() const { return text_.contains("\r\n") ? "\r\n" : "\n"; }

std::string JsoncText::Layout(const Json& value, const std::string& indent) const {
  return ReplaceAll(ToPrettyJson(value), "\n", LineBreak() + indent);
}

void JsoncText::Insert(const Node& parent, const std::string& label, const Json& value) {
  const std::vector<Node> children = Children(parent);
  const std::string outer = IndentAt(parent.value_begin);
  const bool own_lines =
      !children.empty() && text_.find('\n', parent.value_begin) < children.back().begin;
  const std::string indent = own_lines ? IndentAt(children.back().begin) : outer + "  ";
  const bool trailing_comma = !children.empty() && text_[SkipBlank(children.back().end)] == ',';

  // After any comment that follows the last entry, since that comment is about it.
  const size_t at = text_.find_last_not_of(" \t\r\n", parent.end - 2) + 1;
  const bool closes_on_own_line = text_.find('\n', at) < parent.end;
  std::string entry =
      LineBreak() + indent + label + Layout(value, indent) + (trailing_comma ? "," : "");
  if (children.empty() && !closes_on_own_line) entry += LineBreak() + outer;
  text_.insert(at, entry);
  if (!children.empty() && !trailing_comma) text_.insert(children.back().end, ",");
}

void JsoncText::Erase(const Node& parent, size_t index) {
  const std::vector<Node> children = Children(parent);
  const Node& child = children[index];
  const size_t next = SkipBlank(child.end);
  const bool has_comma = text_[next] == ',';
  if (has_comma) text_.erase(next, 1);

  // The line break before it goes too, unless a line comment would then swallow what follows.
  size_t begin = text_.find_last_not_of(" \t\r\n", child.begin - 1) + 1;
  const size_t line = text_.rfind('\n', begin - 1) + 1;
  const bool ends_line = text_.find_first_not_of(" \t\r", child.end) == text_.find('\n', child.end);
  if (!ends_line && text_.find("//", line) < begin) begin = child.begin;
  text_.erase(begin, child.end - begin);

  if (!has_comma && index > 0) text_.erase(SkipBlank(children[index - 1].end), 1);
  if (const size_t close = text_.find_first_not_of(" \t\r\n", parent.value_begin + 1);
      children.size() == 1 && text_[close] != '/') {
    text_.erase(parent.value_begin + 1, close - parent.value_begin - 1);
  }
}

Status JsoncText::Set(const Keys& path, const Json& value) {
  if (const auto node = Find(path)) {
    if (Get(path) == value) return {};
    text_.replace(node->value_begin, node->end - node->value_begin,
                  Layout(value, IndentAt(node->begin)));
    return {};
  }
  const auto parent = Find(ParentOf(path));
  if (!parent) return Set(ParentOf(path), JsonObject{{path.back(), value}});
  if (text_[parent->value_begin] != '{') return WrongType(ParentOf(path), "an object");
  Insert(*parent, ToJson(Json(path.back())) + ": ", value);
  return {};
}

Status JsoncText::Append(const Keys& array, const Json& value) {
  const auto node = Find(array);
  if (!node) return Set(array, JsonArray(1, value));
  if (text_[node->value_begin] != '[') return WrongType(array, "a list");
  Insert(*node, "", value);
  return {};
}

void JsoncText::Remove(const Keys& path) {
  const auto node = Find(path);
  if (!node) return;
  const Node parent = *Find(ParentOf(path));
  const std::vector<Node> children = Children(parent);
  Erase(parent, std::ranges::find(children, node->begin, &Node::begin) - children.begin());
}

void JsoncText::RemoveItem(const Keys& array, size_t index) { Erase(*Find(array), index); }

void JsoncText::RemoveIfEmpty(const Keys& path) {
  const auto node = Find(path);
  if (!node) return;
  const std::string value = text_.substr(node->value_begin, node->end - node->value_begin);
  if (value == "{}" || value == "[]") Remove(path);
}

void JsoncText::CommentOutItem(const Keys& array, size_t index, std::string_view label) {
  const Node item = Children(*Find(array))[index];
  const size_t end = SkipBlank(item.end) + 1;  // with its comma
  const std::string indent = IndentAt(item.begin);
  const std::string mark = fmt::format("// {} ", label);
  const bool ends_line = text_.find_first_not_of(" \t\r", end) == text_.find('\n', end);
  std::string comment =
      mark + ReplaceAll(text_.substr(item.begin, end - item.begin), "\n", "\n" + mark);
  comment = ReplaceAll(comment, "\n" + mark + indent, "\n" + indent + mark);
  text_.replace(item.begin, end - item.begin, comment + (ends_line ? "" : LineBreak() + indent));
}

Status JsoncText::Uncomment(std::string_view label) {
  std::string restored = ReplaceAll(text_, fmt::format("// {} ", label), "");
  DISCERN_TRY(ParseJsonObject(restored));
  text_ = std::move(restored);
  return {};
}

}  // namespace discern::setup
