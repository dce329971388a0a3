#pragma once

#include <cstddef>
#include <string_view>

namespace discern {

// At most the first `count` code points, less the part of any ASCII word that the cut would split:
// half a key is no longer recognised, and so would not be masked. For text not yet scrubbed.
std::string_view FirstWholeWords(std::string_view text, size_t count);

}  // namespace discern
