#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "base/result.h"

namespace discern {

// Reads lines from a descriptor as they arrive, holding at most `limit` bytes of one.
class LineReader {
 public:
  LineReader(int descriptor, size_t limit) : descriptor_(descriptor), limit_(limit) {}

  // The next line without its LF, or nothing at the end of input. A line past the limit is
  // skipped and gives kTooLarge; reading may go on after it.
  std::optional<Result<std::string>> Next();

 private:
  int descriptor_;
  size_t limit_;
  std::string buffer_;
  size_t start_ = 0;  // of the bytes of `buffer_` not yet returned
};

}  // namespace discern
