#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace discern::secrets {

// Text that is fixed when the program is compiled, and so holds no user's secret.
class Literal {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): stands wherever a string literal does.
  consteval Literal(const char* text) : text_(text) {}
  explicit consteval Literal(std::string_view text) : text_(text) {}

  [[nodiscard]] constexpr std::string_view view() const { return text_; }

 private:
  std::string_view text_;
};

// Text that may leave the machine or reach the disk. It comes from a Scrubber, from a literal, or
// from what cannot reveal a secret: numbers, digests, and cuts and joins of other Scrubbed text.
// There is no way to cut first and scrub second, which would leave half a key unrecognised.
class Scrubbed {
 public:
  Scrubbed() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): a literal is scrubbed text.
  Scrubbed(Literal literal) : text_(literal.view()) {}

  static Scrubbed Number(std::integral auto number) { return Scrubbed({}, std::to_string(number)); }
  static Scrubbed Number(double number);
  // The first `digits` (at most 64) hexadecimal digits of the SHA-256 of any bytes.
  static Scrubbed Digest(std::string_view bytes, size_t digits = 32);
  // Fresh random hexadecimal digits, for an id.
  static Scrubbed RandomId(size_t digits = 12);
  static Scrubbed Join(std::span<const Scrubbed> pieces, Literal separator);

  [[nodiscard]] const std::string& str() const { return text_; }
  [[nodiscard]] std::string_view view() const { return text_; }
  [[nodiscard]] size_t size() const { return text_.size(); }
  [[nodiscard]] bool empty() const { return text_.empty(); }

  // Bytes from `begin`, clamped to the text.
  [[nodiscard]] Scrubbed Cut(size_t begin, size_t count = std::string::npos) const;
  [[nodiscard]] Scrubbed FirstCodePoints(size_t count) const;
  // As a JSON string, quotes included.
  [[nodiscard]] Scrubbed JsonQuoted() const;
  // Percent-encoded, for one component of a URL.
  [[nodiscard]] Scrubbed UrlEncoded() const;

  Scrubbed& operator+=(const Scrubbed& more);
  Scrubbed& operator+=(Literal more);
  friend Scrubbed operator+(Scrubbed left, const Scrubbed& right) {
    left += right;
    return left;
  }
  friend Scrubbed operator+(Scrubbed left, Literal right) {
    left += right;
    return left;
  }
  friend bool operator==(const Scrubbed&, const Scrubbed&) = default;

 private:
  friend class Scrubber;
  struct Vouched {};
  Scrubbed(Vouched /*unused*/, std::string text) : text_(std::move(text)) {}

  std::string text_;
};

}  // namespace discern::secrets
