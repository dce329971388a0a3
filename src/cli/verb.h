#pragma once

#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/registry.h"
#include "engine/operation.h"

namespace discern::cli {

enum class Takes {
  kNothing,  // a flag: true when given
  kText,
  kInteger,
  kNumber,
  kList,   // a repeated option, or all remaining positional arguments
  kWords,  // all remaining positional arguments, joined by spaces, so that quotes are optional
};

struct Option {
  std::string_view name;  // "--count", "-n,--count", or a bare word for a positional argument
  std::string_view help;
  Takes takes = Takes::kText;
  bool required = false;
  // A key of the configuration, such as "search.count", that gets the value instead of `args`.
  std::string_view setting;
};

// One run of a verb.
struct Invocation {
  // The options given, by long name without the leading dashes. --json and --trace are not here.
  JsonObject args;
  JsonObject settings;  // the configuration that flags override, already in force in `call`
  bool json = false;
  bool trace = false;
  // On the current folder, with notices and progress going to standard error.
  engine::Call call;

  // Runs an operation. Under --trace, the reply's `trace` is shown on standard error.
  Result<JsonObject> Run(std::string_view operation, const JsonObject& request);
  // Writes `reply` under --json, else `text`, to standard output.
  void Print(const JsonObject& reply, std::string_view text) const;
  // Both, for an operation whose reply has `text`.
  Result<int> RunAndPrintText(std::string_view operation, const JsonObject& request);
};

// Each is a `const Registered<Verb>` in verbs/.
struct Verb {
  std::string_view name;
  std::string_view summary;  // one line, for the list of verbs
  std::string_view details;  // more about it and examples, for its own --help
  std::vector<Option> options;
  // Returns the exit status. An error is printed and gives status 2.
  Result<int> (*run)(Invocation& invocation) = nullptr;
  // For a verb that learns its project from its input. `call.project` is then null.
  bool opens_project = false;
};

}  // namespace discern::cli
