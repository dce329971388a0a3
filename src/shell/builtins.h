#pragma once

#include <string>
#include <string_view>

#include "shell/invoke.h"

// The commands that change the shell's own state, or whose output can be worked out.
namespace discern::shell {

using Builtin = Value (*)(Step& step, WordSpan arguments, const Input& input);

// Null if `name` is none.
[[nodiscard]] Builtin FindBuiltin(std::string_view name);

[[nodiscard]] bool IsAssignment(std::string_view word);

// Arithmetic runs a substitution inside a subscript, as in `a[$(b)]`, even if it was quoted.
[[nodiscard]] bool HasLiveSubscript(std::string_view text);

// Makes "NAME=value" known from here on, and judges the variables that steer programs. Returns
// the name.
std::string Assign(Step& step, const Value& assignment);

// Judges "key=value" by the entry named `prefix` + key, if there is one.
void ApplySetting(Step& step, std::string_view prefix, const Value& setting);

// With spaces between them.
[[nodiscard]] Value Joined(WordSpan words);

}  // namespace discern::shell
