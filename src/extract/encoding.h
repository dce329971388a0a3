#pragma once

#include <string>

#include "extract/document.h"

namespace discern::extract {

// Valid UTF-8, by the declared charset: a byte-order mark, the header, then for HTML a <meta>.
// With none, or an unknown one, the bytes are UTF-8; nothing is guessed.
std::string DecodeSource(const Source& source, Format format);

}  // namespace discern::extract
