#pragma once

#include <string_view>

#include "shell/builtins.h"

namespace discern::shell {

// The programs that build another command in a way that the catalog cannot describe: `env`,
// `xargs`, `find` and `fd`. Null if `name` is none of them.
[[nodiscard]] Builtin FindWrapper(std::string_view name);

}  // namespace discern::shell
