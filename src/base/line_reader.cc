#include "base/line_reader.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/files.h"

namespace discern {

std::optional<Result<std::string>> LineReader::Next() {
  std::string line;
  size_t size = 0;
  while (true) {
    const size_t end = std::min(buffer_.find('\n', start_), buffer_.size());
    size += end - start_;
    if (size <= limit_) line.append(buffer_, start_, end - start_);
    start_ = std::min(end + 1, buffer_.size());
    if (end < buffer_.size()) break;

    std::array<char, 1U << 16U> chunk;
    const ssize_t count = read(descriptor_, chunk.data(), chunk.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0 && size == 0) return std::nullopt;
    if (count <= 0) break;
    buffer_.assign(chunk.data(), count);
    start_ = 0;
  }
  if (size > limit_) {
    return Fail(ErrorCode::kTooLarge, "the line is longer than the limit of {} MiB", limit_ / kMiB);
  }
  return line;
}

}  // namespace discern
