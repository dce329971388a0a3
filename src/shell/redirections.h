#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "shell/expand.h"
#include "shell/step.h"
#include "shell/syntax.h"

namespace discern::shell {

// The redirections of one command.
class Redirections {
 public:
  Redirections(State& state, const SyntaxTree& tree, Expander& expander)
      : state_(state), tree_(tree), expander_(expander) {}

  static bool IsRedirection(const Node& node) { return node.kind.ends_with("_redirect"); }

  // The grammar hangs the arguments that follow a redirection on it; they go to `arguments`.
  void Read(const Node& node, std::vector<std::string_view>& arguments);

  [[nodiscard]] bool HasFiles() const { return !files_.empty(); }
  // Standard input once the redirections are made. Records the files that they open.
  [[nodiscard]] Input Open(Step& step, const Input& input);
  // Notes where `output` went, and returns what still reaches the caller.
  [[nodiscard]] Value Close(Step& step, const Value& output);

 private:
  struct File {
    Action action;
    Value word;
    bool is_standard;  // Standard input or output.
    bool appends;
  };

  void ReadFile(const Node& node, std::vector<std::string_view>& arguments);
  void ReadHereDocument(const Node& node, std::vector<std::string_view>& arguments);

  State& state_;
  const SyntaxTree& tree_;
  Expander& expander_;
  std::vector<File> files_;
  Input document_;
};

}  // namespace discern::shell
