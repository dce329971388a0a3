#pragma once

#include <functional>
#include <string_view>

#include "shell/state.h"
#include "shell/syntax.h"

namespace discern::shell {

// Expands words as the shell would, as far as that can be known. It reads a word's own text and
// takes only the bodies of substitutions from the tree, because the grammar overlooks some (in
// here-documents and inside `${...}`); one that the tree lacks is a fault.
class Expander {
 public:
  // Analyses the statements of a substitution and returns what they print.
  using Substitute = std::function<Value(const Node&)>;

  Expander(State& state, const SyntaxTree& tree, Substitute substitute)
      : state_(state), tree_(tree), substitute_(std::move(substitute)) {}

  // Every `text` must be a view into the tree's source.
  void AppendWords(std::string_view text, Words& words);
  // Without splitting or braces, as for the value of an assignment.
  [[nodiscard]] Value Whole(std::string_view text);
  [[nodiscard]] Value HereDocument(std::string_view text);

 private:
  enum class Quoting { kNone, kUnsplit, kDouble, kHereDocument };

  // These consume from `text` and append to `marked`, in which the characters that the shell
  // would still act on (braces, `~`, wildcards, breaks between words) are control codes.
  void Scan(std::string_view& text, Quoting quoting, Value& marked);
  void ScanDollar(std::string_view& text, Quoting quoting, Value& marked);
  void ScanBraces(std::string_view& text, Quoting quoting, Value& marked);
  Value ScanParentheses(std::string_view& text);
  Value ScanBackquotes(std::string_view& text);
  void AppendVariable(std::string_view name, Quoting quoting, Value& marked);
  void AppendExpansion(const Value& value, Quoting quoting, Value& marked);

  [[nodiscard]] Value Variable(std::string_view name) const;
  [[nodiscard]] Value Unmark(std::string_view marked, Origin origin) const;
  void ExpandBraces(const Value& marked, Words& words);

  State& state_;
  const SyntaxTree& tree_;
  Substitute substitute_;
};

// Resolves the backslash escapes of `$'...'`, `printf` and `echo -e`.
[[nodiscard]] std::string Unescape(std::string_view text);

}  // namespace discern::shell
