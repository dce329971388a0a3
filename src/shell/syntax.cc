#include "shell/syntax.h"

#include <tree_sitter/api.h>

#include <cstdint>
#include <memory>

#include "shell/patterns.h"

extern "C" const TSLanguage* tree_sitter_bash();

namespace discern::shell {
namespace {

// Recovery from errors can take quadratic time. Sound input of the greatest length needs a fifth.
[[maybe_unused]] constexpr std::uint64_t kTimeoutMicroseconds = 250'000;
constexpr std::size_t kMaxTokens = 32'000;  // The grammar may put an empty one after each.

// The grammar takes a few more characters for white space than the shell does.
bool CanPrecedeComment(std::string_view before) {
  while (before.ends_with("\\\n")) before.remove_suffix(2);
  return before.empty() || (std::string_view(" \t\n;&|()").contains(before.back()) &&
                            !before.substr(0, before.size() - 1).ends_with('\\'));
}

TSParser* ThreadParser() {
  thread_local const auto kParser = [] {
    std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(),
                                                                  ts_parser_delete);
    ts_parser_set_language(parser.get(), tree_sitter_bash());
#ifdef DISCERN_HAVE_PARSER_TIMEOUT
    ts_parser_set_timeout_micros(parser.get(), kTimeoutMicroseconds);
#endif
    return parser;
  }();
  return kParser.get();
}

}  // namespace

bool HasTooManyTokens(std::string_view source) {
  if (source.size() <= kMaxTokens) return false;
  std::size_t tokens = 0;
  char previous = ' ';
  for (const char c : source) {
    if (c != ' ' && !(IsAlpha(c) && IsAlpha(previous))) ++tokens;
    previous = c;
  }
  return tokens > kMaxTokens;
}

SyntaxTree::SyntaxTree(std::string_view source) : source_(source) {
  TSParser* parser = ThreadParser();
  const std::unique_ptr<TSTree, decltype(&ts_tree_delete)> tree(
      ts_parser_parse_string(parser, nullptr, source.data(),
                             static_cast<std::uint32_t>(source.size())),
      ts_tree_delete);
  if (!tree) {
    ts_parser_reset(parser);
    return;
  }
  const TSNode root = ts_tree_root_node(tree.get());
  has_error_ = ts_node_has_error(root);

  // Copied without recursion, since a long chain is a deep tree.
  std::vector<std::size_t> parents;
  std::vector<std::size_t> ancestors = {0};
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  while (!ancestors.empty()) {
    const TSNode node = ts_tree_cursor_current_node(&cursor);
    const std::uint32_t begin = ts_node_start_byte(node);
    parents.push_back(ancestors.back());
    nodes_.push_back({ts_node_type(node),
                      source.substr(begin, ts_node_end_byte(node) - begin),
                      ts_node_is_named(node),
                      {}});
    if (ts_tree_cursor_goto_first_child(&cursor)) {
      ancestors.push_back(nodes_.size() - 1);
      continue;
    }
    while (!ancestors.empty() && !ts_tree_cursor_goto_next_sibling(&cursor)) {
      ts_tree_cursor_goto_parent(&cursor);
      ancestors.pop_back();
    }
  }
  ts_tree_cursor_delete(&cursor);

  for (std::size_t i = 1; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    nodes_[parents[i]].children.push_back(&node);
    if (node.kind == "comment" && !CanPrecedeComment({source.begin(), node.text.begin()}))
      has_error_ = true;
    if (IsOneOf(node.kind,
                {"command_substitution", "process_substitution", "arithmetic_expansion"}) &&
        !node.text.ends_with('`')) {
      const std::size_t parenthesis = node.text.find('(');
      if (parenthesis != std::string_view::npos) substitutions_[&node.text[parenthesis]] = &node;
    }
  }
}

const Node* SyntaxTree::SubstitutionAt(const char* position) const {
  const auto found = substitutions_.find(position);
  return found == substitutions_.end() ? nullptr : found->second;
}

}  // namespace discern::shell
