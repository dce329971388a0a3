#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace discern::shell {

// A node of tree-sitter-bash's tree. `kind` is a rule's name or, for punctuation, its text.
struct Node {
  std::string_view kind;
  std::string_view text;  // Points into the source.
  bool is_named = false;
  std::vector<const Node*> children;
};

// The 0.20 runtime corrupts memory when a node has 65,536 children, which text with few enough
// words and signs cannot give it.
[[nodiscard]] bool HasTooManyTokens(std::string_view source);

class SyntaxTree {
 public:
  // `source` must outlive the tree, and not have too many tokens.
  explicit SyntaxTree(std::string_view source);
  SyntaxTree(const SyntaxTree&) = delete;
  SyntaxTree& operator=(const SyntaxTree&) = delete;

  // Null when the parser ran out of time.
  [[nodiscard]] const Node* root() const { return nodes_.empty() ? nullptr : nodes_.data(); }
  [[nodiscard]] bool has_error() const { return has_error_; }
  [[nodiscard]] std::string_view source() const { return source_; }

  // The `$(...)`, `<(...)` or `$((...))` whose first parenthesis is at `position`, or null.
  [[nodiscard]] const Node* SubstitutionAt(const char* position) const;

 private:
  std::string_view source_;
  std::vector<Node> nodes_;
  std::unordered_map<const char*, const Node*> substitutions_;
  bool has_error_ = true;
};

}  // namespace discern::shell
