#pragma once

#include <string>

#include "extract/document.h"

namespace discern::extract {

// The bytes decide between PDF, binary and text, since servers often mislabel those. The content
// type, or failing that the name and the first tag, decides whether text is HTML.
Format DetectFormat(const Source& source);

// The media type to name for a binary source.
std::string BinaryTypeOf(const Source& source);

}  // namespace discern::extract
