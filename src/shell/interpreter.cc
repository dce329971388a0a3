#include "shell/interpreter.h"

#include <algorithm>
#include <span>

#include "base/cut.h"
#include "shell/builtins.h"
#include "shell/expand.h"
#include "shell/invoke.h"
#include "shell/patterns.h"
#include "shell/redirections.h"

namespace discern::shell {
namespace {

using Nodes = std::span<const Node* const>;
using Texts = std::vector<std::string_view>;

constexpr std::string_view kSyntaxError = "it could not be parsed as a shell command";

// The grammar runs a line that starts with a backslash, such as `\rm a`, into the one before it.
std::string IndentEscapedLines(std::string_view script) {
  std::string source;
  for (std::size_t at = 0; (at = script.find("\n\\")) != std::string_view::npos;) {
    source += script.substr(0, at + 1);
    if (!source.ends_with("\\\n")) source += ' ';
    script.remove_prefix(at + 1);
  }
  return source.append(script);
}

class Interpreter {
 public:
  Interpreter(State& state, const SyntaxTree& tree)
      : state_(state),
        tree_(tree),
        expander_(state, tree, [this](const Node& node) { return Substitution(node); }) {}

  // The grammar hangs the redirections of a chain's last command on the whole chain, so they are
  // handed down.
  Value Statement(const Node& node, const Input& input, Nodes redirections = {}) {
    const Nesting nesting(state_);
    if (!nesting || node.kind == "comment") return {};
    if (node.kind == "list") return List(node, input, redirections);
    if (node.kind == "pipeline") return Pipeline(node, input, redirections);
    if (node.kind == "redirected_statement") return Redirected(node, input, redirections);
    if (IsOneOf(node.kind,
                {"command", "declaration_command", "unset_command", "variable_assignments"})) {
      return Command(node, node.children, input, redirections);
    }
    if (node.kind == "variable_assignment" || Redirections::IsRedirection(node)) {
      const Node* const only = &node;
      return Command(node, {&only, 1}, input, redirections);
    }
    if (redirections.empty()) return Compound(node, input);

    Redirections opened(state_, tree_, expander_);
    Texts stray;
    for (const Node* redirection : redirections) opened.Read(*redirection, stray);
    if (!stray.empty()) state_.Fault(kSyntaxError);
    Step step(state_,
              FirstLine({redirections.front()->text.begin(), redirections.back()->text.end()}));
    return opened.Close(step, Compound(node, opened.Open(step, input)));
  }

 private:
  Value Compound(const Node& node, const Input& input) {
    if (node.kind == "test_command") return Test(node);
    if (node.kind == "function_definition") return Function(node);
    if (node.kind == "for_statement") return For(node, input);
    if (IsOneOf(node.kind, {"while_statement", "c_style_for_statement"})) return Loop(node, input);
    if (IsOneOf(node.kind, {"case_statement", "case_item"})) return Case(node, input);
    if (IsOneOf(node.kind, {"if_statement", "elif_clause", "else_clause"})) {
      return Branches(node.children, input);
    }
    if (node.kind == "subshell") {
      const Subshell subshell(state_);
      return Sequence(node.children, input);
    }
    if (!IsOneOf(node.kind, {"program", "compound_statement", "do_group", "negated_command"})) {
      state_.Fault(kSyntaxError);
    }
    return Sequence(node.children, input);
  }

  Value Substitution(const Node& node) {
    const Subshell subshell(state_);
    const Input input =
        node.text.starts_with('>') ? Input(Value::Unknown({.file = true})) : Input();
    Value printed = Sequence(node.children, input);
    printed.text.resize(printed.text.find_last_not_of('\n') + 1);
    return printed;
  }

  // From here on, commands run whether or not the `&&` chain before them got to its end.
  void EndChain() {
    for (const Scope& scope : state_.skipped) state_.scope.Merge(scope);
    state_.skipped.clear();
  }

  Value Sequence(Nodes nodes, const Input& input) {
    std::vector<Scope> outer = std::exchange(state_.skipped, {});
    Value output;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (!nodes[i]->is_named) continue;
      if (i + 1 < nodes.size() && nodes[i + 1]->kind == "&") {
        const Subshell subshell(state_);
        ++state_.background_jobs;
        output += Statement(*nodes[i], input);
      } else {
        output += Statement(*nodes[i], input);
        EndChain();
      }
    }
    state_.skipped = std::move(outer);
    return output;
  }

  // What follows `&&` or `||`.
  Value Conditional(std::string_view sign, const Node& node, const Input& input,
                    Nodes redirections) {
    if (sign == "||" && (node.text.starts_with("exit") || node.text.starts_with("return"))) {
      state_.skipped.clear();
    } else if (sign == "||") {
      EndChain();
    }
    if (state_.skipped.empty() || state_.skipped.back() != state_.scope) {
      state_.skipped.push_back(state_.scope);
    }
    Value output = Statement(node, input, redirections);
    if (sign != "||") return output;
    EndChain();
    return output.text.empty() ? output : Value::Unknown(output.origin);
  }

  Value List(const Node& node, const Input& input, Nodes redirections) {
    // A long chain is a deep tree, so it is flattened.
    std::vector<const Node*> links;
    const Node* first = &node;
    for (; first->kind == "list" && first->children.size() >= 3; first = first->children.front()) {
      links.push_back(first);
    }
    Value output = links.empty() ? Compound(node, input) : Statement(*first, input);
    for (auto link = links.rbegin(); link != links.rend(); ++link) {
      const auto& children = (*link)->children;
      const auto sign = std::ranges::find(children, false, &Node::is_named);
      output += Conditional(sign == children.end() ? "||" : (*sign)->kind, *children.back(), input,
                            *link == &node ? redirections : Nodes());
    }
    return output;
  }

  Value Pipeline(const Node& node, Input flowing, Nodes redirections) {
    for (const Node* stage : node.children) {
      if (!stage->is_named || stage->kind == "comment") continue;
      // In `cd web && make 2>&1 | tail` the grammar puts the `cd` inside the first stage.
      const bool holds_chain = stage->kind == "list" || (stage->kind == "redirected_statement" &&
                                                         stage->children[0]->kind == "list");
      std::optional<Subshell> subshell;
      if (!holds_chain) subshell.emplace(state_);
      flowing = Statement(*stage, flowing, stage == node.children.back() ? redirections : Nodes());
    }
    return flowing.value_or(Value());
  }

  Value Redirected(const Node& node, const Input& input, Nodes outer) {
    const Node& body = *node.children.front();
    std::vector<const Node*> redirections;
    std::copy_if(node.children.begin() + 1, node.children.end(), std::back_inserter(redirections),
                 [](const Node* child) { return child->kind != "comment"; });
    redirections.insert(redirections.end(), outer.begin(), outer.end());
    Value output = Statement(body, input, redirections);

    // The rest of a here-document's first line hangs on its redirection.
    for (const Node* redirection : node.children) {
      if (redirection->kind != "heredoc_redirect") continue;
      const auto& children = redirection->children;
      for (std::size_t i = 1; i < children.size(); ++i) {
        if (IsOneOf(children[i - 1]->kind, {"&&", "||"})) {
          output += Conditional(children[i - 1]->kind, *children[i], input, {});
        } else if (children[i]->kind == "pipeline") {
          output = Pipeline(*children[i], output, {});
        }
      }
    }
    return output;
  }

  // The grammar sometimes splits one word in two, or runs a command on into the next line.
  void AppendWords(Texts texts, Words& words) {
    std::ranges::sort(texts, {}, [](std::string_view text) { return text.data(); });
    for (std::size_t i = 0; i < texts.size(); ++i) {
      std::string_view word = texts[i];
      for (; i + 1 < texts.size(); ++i) {
        const std::string gap = ReplaceAll({word.end(), texts[i + 1].begin()}, "\\\n", "");
        if (gap.contains('\n') && !gap.contains("<<")) state_.Fault(kSyntaxError);
        if (!ReplaceAll(gap, "\\ ", "").empty()) break;
        word = {word.begin(), texts[i + 1].end()};
      }

      expander_.AppendWords(word, words);
    }
  }

  Value Assignment(const Node& node) {
    const std::string_view name = node.text.substr(0, node.text.find('='));
    Value word = {std::string(name) + "="};
    (void)expander_.HereDocument(name);
    const Value value =
        expander_.Whole(node.text.substr(std::min(node.text.size(), name.size() + 1)));
    const bool is_array = !node.children.empty() && node.children.back()->kind == "array";
    // Only an array without quotes can be taken apart again at its spaces.
    const bool is_plain = is_array && !name.ends_with('+') &&
                          node.text.find_first_of("\"'\\#[{") == std::string_view::npos;
    state_.scope.variables.erase(std::string(name.substr(0, name.find_first_of("+["))) + "[@]");
    if (is_plain)
      state_.scope.variables[std::string(name) + "[@]"] =
          value.With(value.text.substr(1, value.text.size() - 2));
    word += is_array ? Value::Unknown(value.origin) : value;
    return word;
  }

  Value Command(const Node& node, Nodes children, const Input& input, Nodes redirections) {
    Redirections opened(state_, tree_, expander_);
    Words assignments;
    Words words;
    Texts texts;
    for (const Node* child : children) {
      if (child->kind == "variable_assignment") {
        AppendWords(std::exchange(texts, {}), words);
        (words.empty() ? assignments : words).push_back(Assignment(*child));
      } else if (Redirections::IsRedirection(*child)) {
        opened.Read(*child, texts);
      } else if (child->kind == "subshell") {
        Statement(*child, input);
      } else if (child->kind != "comment") {
        texts.push_back(child->text);
      }
    }
    std::string_view text = node.text;
    for (const Node* redirection : redirections) {
      opened.Read(*redirection, texts);
      const std::string_view line = FirstLine(redirection->text);
      if (line.end() > text.end()) text = {text.begin(), line.end()};
    }
    AppendWords(std::move(texts), words);

    Step step(state_, text, words);
    const Input redirected = opened.Open(step, input);
    if (words.empty()) {
      for (const Value& assignment : assignments) Assign(step, assignment);
      return opened.Close(step, redirected.value_or(Value()));
    }
    return opened.Close(step, InvokeWith(step, assignments, words, redirected));
  }

  Value Test(const Node& node) {
    // To the shell `[` is an ordinary command, which these signs end or redirect.
    std::vector<const Node*> pending = {&node};
    while (node.children.front()->kind == "[" && !pending.empty()) {
      const Node* inner = pending.back();
      pending.pop_back();
      if (!inner->is_named && inner->kind.find_first_of("<>|&") != std::string_view::npos) {
        state_.Fault("it has an operator inside `[ ]`");
      }
      if (!inner->kind.ends_with("substitution") && !inner->kind.ends_with("expansion")) {
        pending.insert(pending.end(), inner->children.begin(), inner->children.end());
      }
    }
    if (node.children.front()->kind == "[" && node.text.contains('\n')) state_.Fault(kSyntaxError);
    const Value expression = expander_.Whole(node.text);
    Step step(state_, node.text);
    step.Add(Action::kRead);
    if (HasLiveSubscript(expression.text)) step.Unknown("has a subscript that the shell may run");
    return {};
  }

  // A body is judged where it is defined too, since a later command may call it.
  Value Function(const Node& node) {
    const auto name = std::ranges::find(node.children, "word", &Node::kind);
    const auto body = std::find_if(name, node.children.end(), [](const Node* child) {
      return child->is_named && !IsOneOf(child->kind, {"word", "comment"});
    });
    if (body == node.children.end()) return {};
    state_.functions[std::string((*name)->text)] = {(*body)->text.begin(), node.text.end()};
    const Subshell subshell(state_);
    state_.scope.SetPositionals({Value::SomeName()}, 1);
    state_.running_functions.emplace_back((*name)->text);
    Statement(**body, std::nullopt, {body + 1, node.children.end()});
    state_.running_functions.pop_back();
    return {};
  }

  // Any of `nodes` may be the last to run.
  Value Branches(Nodes nodes, const Input& input) {
    Scope possible = state_.scope;
    Origin origin;
    for (const Node* const& node : nodes) {
      if (node->kind.ends_with("_clause") || node->kind == "case_item") state_.scope = possible;
      if (node->kind == "&") ++state_.background_jobs;
      origin |= Sequence({&node, 1}, input).origin;
      possible.Merge(state_.scope);
    }
    state_.scope = std::move(possible);
    return Value::Unknown(origin);
  }

  Value Case(const Node& node, const Input& input) {
    const auto body =
        std::ranges::find(node.children, node.kind == "case_item" ? ")" : "in", &Node::kind);
    for (const Node* word : Nodes(node.children.begin(), body)) (void)expander_.Whole(word->text);
    return Branches({body, node.children.end()}, input);
  }

  Value For(const Node& node, const Input& input) {
    std::string variable;
    Texts texts;
    for (const Node* child : Nodes(node.children).first(node.children.size() - 1)) {
      if (!child->is_named || child->kind == "comment") continue;
      if (variable.empty()) {
        variable = child->text;
      } else {
        texts.push_back(child->text);
      }
    }
    Words values;
    AppendWords(std::move(texts), values);
    if (values.empty()) values.push_back(Value::Unknown());
    Origin origin;
    for (const Value& value : values) {
      Step step(state_, "for " + variable + " in " + value.text);
      Assign(step, value.With(variable + "=" + value.text));
      if (step.part().effects.empty() && &step.part() == &state_.analysis.parts.back()) {
        state_.analysis.parts.pop_back();
      }
      const bool is_many = value.is_glob || Display(value.text) != value.text;
      origin |= is_many ? Repeat(Nodes(node.children).last(1), input).origin
                        : Branches(Nodes(node.children).last(1), input).origin;
    }
    return Value::Unknown(origin);
  }

  // A second round starts from whatever the first may have changed.
  Value Repeat(Nodes nodes, const Input& input) {
    const Scope before = state_.scope;
    Value output = Branches(nodes, input);
    if (state_.scope == before) return output;
    if (state_.scope.directories != before.directories) {
      state_.scope.directories.push_back(Value::Unknown().text);
    }
    return Branches(nodes, input);
  }

  Value Loop(const Node& node, const Input& input) {
    const std::string_view header(node.text.begin(), node.children.back()->text.begin());
    Nodes repeated = node.children;
    bool has_end = header.contains('$') || header.contains("read");
    if (node.kind == "c_style_for_statement") {
      (void)expander_.HereDocument(header);
      for (const std::string_view name : Fields(header, " \t\n()=;<>+-,$")) {
        if (IsAlpha(name[0])) state_.scope.variables[std::string(name)] = Value::SomeName();
      }
      has_end = header.find_first_of("<>!") != std::string_view::npos;
      repeated = repeated.last(1);
    }
    const int jobs_before = state_.background_jobs;
    Value output = Repeat(repeated, input);
    if (!has_end && state_.background_jobs > jobs_before) {
      Step step(state_, node.text);
      step.Add(Action::kChange);
      step.Warn(Harm::kDangerous, "fork-bomb", "starts background jobs in a loop with no end");
    }
    return output;
  }

  State& state_;
  const SyntaxTree& tree_;
  Expander expander_;
};

}  // namespace

Value Interpret(State& state, std::string_view script, const Input& input) {
  const Nesting nesting(state);
  if (!nesting || !state.Spend(script.size() * 4)) return Value::Unknown();
  if (HasTooManyTokens(script)) {
    state.Fault("it has too many words and signs");
    return Value::Unknown();
  }
  const std::string source = IndentEscapedLines(script);
  const SyntaxTree tree(source);
  if (tree.has_error()) state.Fault(kSyntaxError);
  if (tree.root() == nullptr) return Value::Unknown();
  return Interpreter(state, tree).Statement(*tree.root(), input);
}

}  // namespace discern::shell
