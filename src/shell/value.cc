#include "shell/value.h"

#include <algorithm>

namespace discern::shell {

Origin& Origin::operator|=(const Origin& other) {
  file |= other.file;
  secret |= other.secret;
  downloaded |= other.downloaded;
  decoded |= other.decoded;
  return *this;
}

Value Value::With(std::string_view other_text) const {
  return {std::string(other_text), origin, is_glob};
}

Value& Value::operator+=(const Value& other) {
  text += other.text;
  origin |= other.origin;
  return *this;
}

std::string Display(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, [](char c) { return c == kAnything || c == kSomeName; }, '*');
  return shown;
}

}  // namespace discern::shell
