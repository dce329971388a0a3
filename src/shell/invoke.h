#pragma once

#include <span>
#include <string_view>

#include "shell/catalog.h"
#include "shell/step.h"

namespace discern::shell {

using WordSpan = std::span<const Value>;

// Each of these records what a simple command does, and returns what is known of its output.

// `assignments` ("NAME=value") hold for this command only.
Value InvokeWith(Step& step, WordSpan assignments, WordSpan words, const Input& input);

// A command that `wrapper` starts, as a part of its own.
Value InvokeInner(Step& wrapper, WordSpan words, const Input& input, WordSpan assignments = {});

// Applies an entry of the catalog to the words after the program's name.
Value ApplyEntry(Step& step, const Program& program, WordSpan arguments, const Input& input);

}  // namespace discern::shell
