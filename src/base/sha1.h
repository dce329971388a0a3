#pragma once

#include <string>
#include <string_view>

namespace discern {

// The raw 20-byte digest, for formats that use it, such as git's. No defence against collisions.
std::string Sha1(std::string_view bytes);

}  // namespace discern
