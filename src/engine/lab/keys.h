#pragma once

#include <string_view>

#include "engine/call.h"

// Keys entered in the lab. Each is a file that only the user can read, bound to the provider and
// endpoint that it was entered for. `service` is "search" or "judge".
namespace discern::engine::lab {

// An empty key deletes the saved one.
Status SaveKey(const Call& call, std::string_view service, std::string_view provider,
               std::string_view key);
bool HasSavedKey(const Call& call, std::string_view service, std::string_view provider);

// Adds `keyFile` to `settings` wherever the service that they select has a saved key.
void UseSavedKeys(const Call& call, JsonObject& settings);

}  // namespace discern::engine::lab
