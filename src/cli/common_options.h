#pragma once

#include <vector>

#include "cli/verb.h"

namespace discern::cli {

// The verb's own options, then those that every verb takes.
inline std::vector<Option> OptionsOf(const Verb& verb) {
  std::vector<Option> options = verb.options;
  options.push_back({"--json", "Print the reply as JSON", Takes::kNothing});
  options.push_back({"--trace", "Show what was decided, and why", Takes::kNothing});
  options.push_back({"--set", "Override a setting: KEY=VALUE", Takes::kList});
  return options;
}

}  // namespace discern::cli
