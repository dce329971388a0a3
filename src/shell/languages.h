#pragma once

#include <cstdint>
#include <string_view>

#include "shell/step.h"

// Looks into the programs in other languages that a command holds. Each function records on
// `step` what the text would read, write, delete, start or send.
namespace discern::shell {

enum class Language : std::uint8_t {
  kFromFile,  // Told by a file's first line or its extension.
  kShell,
  kSourcedShell,
  kPython,
  kJavaScript,
  kOther,  // Perl, Ruby, PHP, Lua: backquotes run commands.
};

// From an interpreter's name, or a file's extension with its dot.
[[nodiscard]] Language LanguageOf(std::string_view name);

void CheckCode(Step& step, const Value& code, Language language);
void CheckSql(Step& step, const Value& sql);
void CheckSed(Step& step, const Value& script);
void CheckAwk(Step& step, const Value& script);
void CheckEd(Step& step, const Value& script);

}  // namespace discern::shell
