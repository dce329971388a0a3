#pragma once

#include <array>

#include "base/descriptor.h"

namespace discern {

// Stream sockets that child processes do not inherit. On failure a descriptor is "none", with
// errno set.
Descriptor OpenSocket(int family);
Descriptor AcceptSocket(const Descriptor& listener);
std::array<Descriptor, 2> OpenSocketPair();

}  // namespace discern
