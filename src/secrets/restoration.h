#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "secrets/known_values.h"
#include "secrets/placeholder.h"

namespace discern::secrets {

// What will read the text, and so how a value must be written to arrive unchanged.
enum class Syntax : std::uint8_t {
  kPlain,
  kShell,  // Quoted or escaped to suit its place in a POSIX shell command.
  kPatch,  // Each further line of a value gets the mark of the line that it starts on.
};

// Gives a value as the file that it is bound for needs it.
using Speller = std::function<std::string(const Placeholder& placeholder, std::string_view value)>;

// `text` with the real value for each placeholder that `known` has. Others stay as they are.
std::string Restore(std::string_view text, Syntax syntax, const KnownValues& known,
                    const Speller& spell = {});

// Whether `program` would misread `value` in the place of `placeholder` inside its argument `word`,
// as sed does an `&` and printf a `%`. No quoting for the shell helps against that.
bool WouldMisread(std::string_view program, std::string_view word, std::string_view placeholder,
                  std::string_view value);

}  // namespace discern::secrets
