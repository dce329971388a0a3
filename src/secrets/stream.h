#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "secrets/known_values.h"
#include "secrets/scrubber.h"

namespace discern::secrets {

// Scrubs text of any length in constant memory. Each call returns the next part of the output.
// Unlike Scrubber::Scrub, it cannot mask a bare value that came long before the line that gives
// it away.
class StreamScrubber {
 public:
  explicit StreamScrubber(Scrubber scrubber);

  // Holds text back until it has enough to judge.
  std::string Feed(std::string_view bytes);
  // For a pause in the input: gives up every whole line, unless a private key is under way.
  std::string Flush();
  std::string Finish();

  // How many secrets of each kind were masked so far.
  [[nodiscard]] const std::map<std::string_view, size_t>& counts() const { return counts_; }

 private:
  // Scrubs up to about `cut`, looking no further than `horizon`.
  std::string Release(size_t cut, size_t horizon);

  Scrubber scrubber_;
  KnownValues seen_;
  std::string buffer_;
  size_t released_ = 0;  // This much of `buffer_` is kept only as context.
  std::map<std::string_view, size_t> counts_;
};

}  // namespace discern::secrets
