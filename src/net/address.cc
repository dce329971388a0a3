#include "net/address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>
#include <initializer_list>

namespace discern::net {
namespace {

constexpr size_t kV4Offset = 12;

Address FromV4(const uint8_t* four_bytes) {
  Address address;
  address.bytes[10] = address.bytes[11] = 0xff;
  std::copy_n(four_bytes, 4, &address.bytes[kV4Offset]);
  return address;
}

bool InAny(const Address& address, std::initializer_list<std::string_view> ranges) {
  return std::ranges::any_of(ranges, [&](std::string_view range) {
    return AddressRange::Parse(range)->Contains(address);
  });
}

bool IsV4(const Address& address) { return address == FromV4(&address.bytes[kV4Offset]); }

}  // namespace

std::optional<Address> Address::Parse(std::string_view text) {
  const std::string terminated(text);
  Address address;
  if (inet_pton(AF_INET, terminated.c_str(), address.bytes.data()) == 1) {
    return FromV4(address.bytes.data());
  }
  if (inet_pton(AF_INET6, terminated.c_str(), address.bytes.data()) == 1) return address;
  return std::nullopt;
}

std::string Address::ToString() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return IsV4(*this) ? inet_ntop(AF_INET, &bytes[kV4Offset], text.data(), text.size())
                     : inet_ntop(AF_INET6, bytes.data(), text.data(), text.size());
}

bool Address::IsLoopback() const { return InAny(*this, {"127.0.0.0/8", "::1"}); }

// The ranges are those of IANA's special-purpose registries that are not globally reachable.
bool Address::IsPublic() const {
  if (IsV4(*this)) {
    return !InAny(
        *this, {"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16",
                "172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "192.168.0.0/16",
                "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3"});
  }
  if (InAny(*this, {"64:ff9b::/96"})) return FromV4(&bytes[kV4Offset]).IsPublic();
  if (InAny(*this, {"2002::/16"})) return FromV4(&bytes[2]).IsPublic();
  return InAny(*this, {"2000::/3"}) && !InAny(*this, {"2001::/23", "2001:db8::/32", "3fff::/20"});
}

std::optional<AddressRange> AddressRange::Parse(std::string_view text) {
  const size_t slash = text.find('/');
  const auto first = Address::Parse(text.substr(0, slash));
  if (!first) return std::nullopt;
  if (slash == std::string_view::npos) return AddressRange{*first};

  const int width = text.contains(':') ? 128 : 32;
  const char* const end = text.data() + text.size();
  int bits = -1;
  const auto parsed = std::from_chars(text.data() + slash + 1, end, bits);
  if (parsed.ptr != end || bits < 0 || bits > width) return std::nullopt;
  return AddressRange{*first, bits + 128 - width};
}

bool AddressRange::Contains(const Address& address) const {
  for (size_t i = 0; i < first.bytes.size(); ++i) {
    const int bits = std::clamp(prefix_bits - static_cast<int>(8 * i), 0, 8);
    if (((first.bytes[i] ^ address.bytes[i]) >> (8 - bits)) != 0) return false;
  }
  return true;
}

}  // namespace discern::net
