#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace discern {

// Fast and the same on every machine, but no defence against a chosen collision.
uint64_t Hash64(std::string_view bytes, uint64_t seed = 0);

// Raw 32-byte digests.
std::string Sha256(std::string_view bytes);
std::string HmacSha256(std::string_view key, std::string_view bytes);

std::string ToHex(std::string_view bytes);
// From the system's secure source.
std::string RandomBytes(size_t count);

}  // namespace discern
