#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/result.h"
#include "secrets/scrubbed.h"

namespace discern::store {

using secrets::Literal;
using secrets::Scrubbed;

// Not `char`, which would let any text through.
template <typename T>
concept StorableNumber = (std::integral<T> || std::floating_point<T>) && !std::same_as<T, char>;

// What a statement's `?` can be given. There is no way to give it unscrubbed text: use a Scrubber,
// or Scrubbed::Digest for a key. A Parameter refers to its argument and must not outlive it.
class Parameter {
 public:
  struct Blob {
    std::span<const std::byte> bytes;
  };
  struct ToCompress {
    std::string_view text;
  };
  using Value = std::variant<std::monostate, int64_t, double, std::string_view, Blob, ToCompress>;

  // NOLINTBEGIN(google-explicit-constructor): so that a call reads `Execute(sql, {id, 3})`.
  Parameter(std::nullopt_t /*null*/) {}
  Parameter(std::integral auto number) : value_(static_cast<int64_t>(number)) {}
  Parameter(double number) : value_(number) {}
  Parameter(const Scrubbed& text) : value_(text.view()) {}
  Parameter(Literal text) : value_(text.view()) {}
  // NOLINTEND(google-explicit-constructor)

  // Stored with zstd; read it with Row::Decompressed.
  static Parameter Compressed(const Scrubbed& text) { return {ToCompress{text.view()}, {}}; }
  // Stored in this machine's byte order; read it with Row::Numbers.
  template <StorableNumber T>
  static Parameter Numbers(std::span<const T> numbers) {
    return {Blob{std::as_bytes(numbers)}, {}};
  }

  [[nodiscard]] const Value& value() const { return value_; }

 private:
  struct Vouched {};
  Parameter(Value value, Vouched /*unused*/) : value_(value) {}

  Value value_;
};

// One row of a query. It and its views last until the callback returns. Columns count from 0, and
// NULL reads as zero or empty.
class Row {
 public:
  explicit Row(void* statement) : statement_(statement) {}

  [[nodiscard]] bool IsNull(int column) const;
  [[nodiscard]] int64_t Integer(int column) const;
  [[nodiscard]] double Real(int column) const;
  [[nodiscard]] std::string_view Text(int column) const;
  // Fails with kCorrupt if the bytes are damaged.
  [[nodiscard]] Result<std::string> Decompressed(int column) const;
  template <StorableNumber T>
  [[nodiscard]] std::vector<T> Numbers(int column) const {
    const std::string_view bytes = Text(column);
    std::vector<T> numbers(bytes.size() / sizeof(T));
    if (!numbers.empty()) std::memcpy(numbers.data(), bytes.data(), numbers.size() * sizeof(T));
    return numbers;
  }

 private:
  void* statement_;
};

// Gives `parameter` to the `index`th `?` (from 1) of a prepared statement. Returns SQLite's code.
int Bind(void* statement, int index, const Parameter& parameter);

}  // namespace discern::store
