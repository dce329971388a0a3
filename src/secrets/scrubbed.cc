#include "secrets/scrubbed.h"

#include <algorithm>

#include "base/hash.h"
#include "base/json.h"
#include "base/utf8.h"
#include "secrets/characters.h"

namespace discern::secrets {

Scrubbed Scrubbed::Number(double number) { return {{}, fmt::format("{}", number)}; }

Scrubbed Scrubbed::Digest(std::string_view bytes, size_t digits) {
  return {{}, ToHex(Sha256(bytes)).substr(0, digits)};
}

Scrubbed Scrubbed::RandomId(size_t digits) {
  return {{}, ToHex(RandomBytes(digits)).substr(0, digits)};
}

Scrubbed Scrubbed::Join(std::span<const Scrubbed> pieces, Literal separator) {
  Scrubbed joined;
  for (const Scrubbed& piece : pieces) {
    if (&piece != pieces.data()) joined += separator;
    joined += piece;
  }
  return joined;
}

Scrubbed Scrubbed::Cut(size_t begin, size_t count) const {
  return {{}, text_.substr(std::min(begin, text_.size()), count)};
}

Scrubbed Scrubbed::FirstCodePoints(size_t count) const {
  return {{}, std::string(discern::FirstCodePoints(text_, count))};
}

Scrubbed Scrubbed::JsonQuoted() const { return {{}, ToJson(Json(view()))}; }

Scrubbed Scrubbed::UrlEncoded() const {
  std::string encoded;
  for (const char c : text_) {
    if (IsNameChar(c) || c == '~') {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return {{}, std::move(encoded)};
}

Scrubbed& Scrubbed::operator+=(const Scrubbed& more) {
  text_ += more.text_;
  return *this;
}

Scrubbed& Scrubbed::operator+=(Literal more) {
  text_ += more.view();
  return *this;
}

}  // namespace discern::secrets
