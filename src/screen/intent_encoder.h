#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/deadline.h"
#include "base/files.h"
#include "base/result.h"
#include "model/encoder.h"
#include "screen/wording.h"

namespace discern::screen {

// The second stage: a downloaded encoder with our adapters merged in, and our head on top.
class IntentEncoder {
 public:
  static constexpr std::string_view kBaseModel = "all-MiniLM-L6-v2";

  static Result<IntentEncoder> Load(const Path& folder, const model::EncoderOptions& options);

  [[nodiscard]] Result<std::vector<Intents>> Read(std::span<const std::string_view> sentences,
                                                  const Deadline& deadline) const;

 private:
  model::Encoder encoder_;
  std::vector<float> head_;  // A row for each intent.
  std::vector<float> bias_;
};

}  // namespace discern::screen
