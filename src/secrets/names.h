#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace discern::secrets {

// What the name of a variable, field, flag or header says about its value.
enum class NameClass : std::uint8_t {
  kOrdinary,  // `max_tokens`, `public_key`, `SECRET_NAME`.
  kDoubtful,  // `key`, `auth`, `TOKEN_GITHUB`: a secret only if the value looks generated.
  kToken,     // `api_key`, `access_token`: issued by a machine.
  kSecret,    // `client_secret`, `SECRET_KEY`: issued or chosen.
  kPassword,  // `PGPASSWORD`, `db_pass`: chosen by a person.
};

NameClass ClassifyName(std::string_view name);

// The kind that a placeholder shows for a value under such a name.
std::string_view KindOf(NameClass name);

// The runs of letters in an identifier, split at changes of case, in lower case.
std::vector<std::string> SplitWords(std::string_view identifier);

}  // namespace discern::secrets
