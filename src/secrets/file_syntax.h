#pragma once

#include <string>
#include <string_view>

namespace discern::secrets {

// Where in a file a value is about to be written.
struct FilePlace {
  std::string_view extension;  // With its dot, in lower case.
  std::string_view content;    // Of the file as it is now.
  std::string_view before;     // The rest of the value's line, on either side.
  std::string_view after;
};

// `value` as JSON, YAML, TOML or XML needs it at `place`. A secret is known only as it was seen,
// escapes included, so one that is valid there already, or that the file holds so, is not changed.
std::string SpellForFile(std::string_view value, const FilePlace& place);

}  // namespace discern::secrets
