#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/json_outline.h"

namespace discern::cli {

// Unbuffered. On a terminal, control characters are replaced, so outside text cannot drive it;
// a pipe or file gets the exact bytes. Ends the process when the reader has gone.
void WriteOut(std::string_view text);
void WriteErr(std::string_view text);

// "discern: message" on standard error.
void ShowNotice(std::string_view message);
// A bar on standard error, if that is a terminal. It is erased when done == total.
void ShowProgress(std::string_view activity, size_t done, size_t total);

// The bytes of the file `name`, or of standard input when that is "-" or empty. Fails rather than
// wait for typing when no name was given and standard input is a terminal.
Result<std::string> ReadInput(std::string_view name, size_t limit);

}  // namespace discern::cli
