#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace discern::net {

// An IP address. IPv4 is held in its IPv6-mapped form, so both spellings are one value.
struct Address {
  std::array<uint8_t, 16> bytes{};

  static std::optional<Address> Parse(std::string_view text);

  [[nodiscard]] std::string ToString() const;
  [[nodiscard]] bool IsLoopback() const;
  // False for loopback, private, link-local, shared, reserved and multicast addresses, also when
  // one is wrapped in a NAT64 or 6to4 address.
  [[nodiscard]] bool IsPublic() const;

  bool operator==(const Address&) const = default;
};

struct AddressRange {
  Address first;
  int prefix_bits = 128;

  // "10.0.0.0/8", "fc00::/7" or a single address.
  static std::optional<AddressRange> Parse(std::string_view text);

  [[nodiscard]] bool Contains(const Address& address) const;
};

}  // namespace discern::net
