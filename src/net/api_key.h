#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"

namespace discern::net {

// Where a service's key may be, in order of precedence.
struct KeySources {
  std::string setting;                 // "search" or "judge": names the options in messages
  std::string api_key;                 // the `apiKey` option
  std::vector<std::string> variables;  // pass only those of the key's issuer
  std::string key_file;                // the `keyFile` option; must be readable if it is needed
  std::string default_key_file;        // used without `key_file`; may be absent
};

struct ApiKey {
  std::string value;
  std::string source;  // for `status` and errors: the option, variable or file
};

// Nothing when no source has a key. Fails on an unreadable `key_file`, or a key that could not be
// sent in a header. Paths may start with "~". No message quotes the key.
Result<std::optional<ApiKey>> FindApiKey(const KeySources& sources);

// "set judge.apiKey, export TYPESAFE_API_KEY or write the key to ~/.config/…"
std::string HowToSetKey(const KeySources& sources);

}  // namespace discern::net
