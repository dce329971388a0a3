#pragma once

#include <cstdint>
#include <string_view>

namespace discern::secrets {

// How much a value looks like a secret, least first. Each setting asks for a certain grade.
enum class Grade : std::uint8_t {
  kNone,     // A reference or a stand-in: `$TOKEN`, `<your key>`, `/run/secrets/db`, `xxxx`.
  kTrivial,  // What everyone types: `password`, `postgres`, `my-secret`.
  kWords,    // `correct-horse`, `billing_db`.
  kWeak,     // `admin123`, `hunter2`.
  kChosen,   // `Summer2024!`.
  kRandom,   // Generated.
};

Grade GradeValue(std::string_view value);

// Whether most of `value` reads as words, as identifiers do and generated tokens do not.
bool ReadsAsWords(std::string_view value);

// Whether `value` says that it is not the real thing: `AKIA…EXAMPLE`, `ghp_xxxxxxxx`.
bool IsStandIn(std::string_view value);

// Whether an unquoted `value` is an expression: `lexer.next()`, `self.password`, `args[0]`.
bool IsExpression(std::string_view value);

}  // namespace discern::secrets
