#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "setup/change.h"

// The `hooks` object, which Claude Code and Codex lay out alike.
namespace discern::setup {

Status AddHooks(JsoncText& json, std::string_view host, std::span<const std::string_view> events,
                const Path& program);
void RemoveHooks(JsoncText& json, std::string_view host);
// The programs that discern's hooks in `file` run.
Result<std::vector<Path>> HookPrograms(const Path& file, std::string_view host);

}  // namespace discern::setup
