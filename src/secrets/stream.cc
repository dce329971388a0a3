#include "secrets/stream.h"

#include <algorithm>
#include <utility>

#include "base/files.h"

namespace discern::secrets {
namespace {

// More than any rule looks ahead or behind.
constexpr size_t kContextBytes = size_t{36} * 1024;
constexpr size_t kWindowBytes = kMiB;
constexpr size_t kRememberedBytes = 2 * kMiB;

}  // namespace

StreamScrubber::StreamScrubber(Scrubber scrubber)
    : scrubber_(std::move(scrubber)), seen_(kRememberedBytes) {}

std::string StreamScrubber::Feed(std::string_view bytes) {
  buffer_ += bytes;
  if (buffer_.size() < kWindowBytes) return "";
  return Release(buffer_.size() - kContextBytes, buffer_.size());
}

std::string StreamScrubber::Flush() {
  const std::string_view text = buffer_;
  size_t cut = text.rfind('\n') + 1;
  const size_t key = text.substr(0, cut).rfind("-----BEGIN");
  if (key != std::string_view::npos && cut - key < kContextBytes) {
    const std::string_view block = text.substr(key, cut - key);
    if (block.contains("PRIVATE KEY") && !block.contains("-----END")) cut = key;
  }
  return Release(cut, cut);
}

std::string StreamScrubber::Finish() { return Release(buffer_.size(), buffer_.size()); }

std::string StreamScrubber::Release(size_t cut, size_t horizon) {
  if (cut <= released_) return "";
  const std::string_view text = std::string_view(buffer_).substr(0, horizon);
  std::vector<Finding> findings = scrubber_.Detect(text);
  std::vector<Finding> due;
  for (const Finding& finding : findings) {
    // What touches the horizon may be only the start of a secret.
    if (finding.begin < cut) seen_.Add(finding.In(text), finding.kind);
  }
  seen_.FindIn(text, findings);
  for (Finding finding : scrubber_.WithRepeats(text, std::move(findings))) {
    if (finding.end <= released_ || finding.begin >= cut) continue;
    cut = std::max(cut, finding.end);
    finding.begin = std::max(finding.begin, released_) - released_;
    finding.end -= released_;
    due.push_back(finding);
    ++counts_[finding.kind];
  }
  std::string output = scrubber_.Replace(text.substr(released_, cut - released_), due);
  released_ = std::min(cut, kContextBytes);
  buffer_.erase(0, cut - released_);
  return output;
}

}  // namespace discern::secrets
