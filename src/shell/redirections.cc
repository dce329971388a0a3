#include "shell/redirections.h"

#include "shell/patterns.h"

namespace discern::shell {

void Redirections::Read(const Node& node, std::vector<std::string_view>& arguments) {
  if (node.children.empty()) return;
  if (node.kind == "heredoc_redirect") {
    ReadHereDocument(node, arguments);
  } else if (node.kind == "herestring_redirect") {
    document_ = expander_.Whole(node.children.back()->text);
  } else {
    ReadFile(node, arguments);
  }
}

void Redirections::ReadFile(const Node& node, std::vector<std::string_view>& arguments) {
  std::span<const Node* const> rest = node.children;
  std::string_view descriptor;
  if (rest[0]->kind == "file_descriptor" && rest.size() > 1) {
    descriptor = rest[0]->text;
    rest = rest.subspan(1);
  }
  const std::string_view sign = rest[0]->kind;
  rest = rest.subspan(1);
  Words targets;
  if (!sign.ends_with('-') && !rest.empty()) {
    std::string_view target = rest[0]->text;
    for (rest = rest.subspan(1); !rest.empty(); rest = rest.subspan(1)) {
      if (!IsOneOf({target.end(), rest[0]->text.begin()}, {"", "\\\n"})) break;
      target = {target.begin(), rest[0]->text.end()};
    }
    if (std::string_view(node.text.begin(), target.begin()).contains('\n')) {
      state_.Fault("a redirection and its file are on different lines");
    }
    expander_.AppendWords(target, targets);
  }
  for (const Node* argument : rest) arguments.push_back(argument->text);

  const bool reads = sign.starts_with('<');
  for (Value& target : targets) {
    if (sign.ends_with('&') && target.text.find_first_not_of("0123456789-") == std::string::npos) {
      if (reads) document_ = Value::Unknown();
      continue;
    }
    if (target.text == "-") target.text = "./-";
    files_.push_back({.action = reads ? Action::kRead : Action::kWrite,
                      .word = std::move(target),
                      .is_standard = descriptor.empty() || descriptor == (reads ? "0" : "1"),
                      .appends = sign.ends_with(">>")});
    if (reads && files_.back().is_standard) document_.reset();
  }
}

void Redirections::ReadHereDocument(const Node& node, std::vector<std::string_view>& arguments) {
  std::string_view marker;
  const char* header_end = node.text.begin();
  bool strips_tabs = false;
  for (const Node* child : node.children) {
    if (IsOneOf(child->kind, {"heredoc_body", "heredoc_end", "\n"})) break;
    const bool follows_operator = IsOneOf({header_end - 2, 2}, {"&&", "||"}) && !marker.empty();
    header_end = child->text.end();
    if (child->kind == "heredoc_start") {
      marker = child->text;
    } else if (marker.empty()) {
      strips_tabs = child->kind == "<<-";
    } else if (IsRedirection(*child)) {
      Read(*child, arguments);
    } else if (child->is_named && !follows_operator &&
               !IsOneOf(child->kind, {"pipeline", "comment"})) {
      arguments.push_back(child->text);
    }
  }
  std::string delimiter(marker);
  const bool is_quoted =
      std::erase_if(delimiter, [](char c) { return c == '"' || c == '\'' || c == '\\'; }) > 0;

  // The grammar also ends a document at a line that merely starts with the delimiter, so the end
  // is found again as the shell finds it.
  std::string_view rest(header_end, tree_.source().end());
  rest.remove_prefix(std::min(rest.size() - 1, rest.find('\n')) + 1);
  std::size_t length = 0;
  std::string_view line;
  for (; length < rest.size(); length += line.size() + 1) {
    line = rest.substr(length, rest.find('\n', length) - length);
    const std::size_t tabs = strips_tabs ? std::min(line.size(), line.find_first_not_of('\t')) : 0;
    const bool is_joined = !is_quoted && rest.substr(0, length).ends_with("\\\n");
    if (line.substr(tabs) == delimiter && !is_joined) break;
  }
  if (length >= rest.size() || line.end() != node.text.end() ||
      (!is_quoted && marker.find_first_of(";&|<>()") != std::string_view::npos)) {
    state_.Fault("the end of a here-document could not be found");
  }
  const std::string_view body = rest.substr(0, length);
  document_ = is_quoted ? Value{std::string(body)} : expander_.HereDocument(body);
}

Input Redirections::Open(Step& step, const Input& input) {
  Input redirected = input;
  for (File& file : files_) {
    Value before = step.ContentOf(file.word);
    step.Touch(file.action, file.word);
    if (file.action == Action::kRead && file.is_standard) {
      before.origin |= step.origin;
      redirected = std::move(before);
    }
  }
  return document_ ? document_ : redirected;
}

Value Redirections::Close(Step& step, const Value& output) {
  bool is_diverted = false;
  Value content = Value::Unknown(output.origin);
  for (const File& file : files_) {
    if (file.action != Action::kWrite || !file.is_standard) continue;
    is_diverted = !file.word.text.starts_with("/dev/std") && !file.word.text.starts_with("/dev/fd");
    if (files_.size() > 1) continue;
    content = file.appends ? step.ContentOf(file.word) : Value();
    content += output;
  }
  step.Finish(content);
  return is_diverted ? Value() : output;
}

}  // namespace discern::shell
