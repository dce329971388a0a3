#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/deadline.h"
#include "base/result.h"
#include "find/candidate.h"
#include "model/encoder.h"

namespace discern::find {

// Compares a query with what files are about, by a sentence encoder that reads a card for each: its
// name, its opening comment and the names that it defines. Safe to use from several threads.
class Meanings {
 public:
  static constexpr std::string_view kModel = "all-MiniLM-L6-v2";

  static Result<Meanings> Load(const Path& folder, const model::EncoderOptions& options);

  // Sets Signal::kMeaning, as each one's cosine less the mean of `candidates`.
  Status Compare(std::string_view query, std::span<Candidate> candidates,
                 const Deadline& deadline) const;

 private:
  // A card does not depend on the query, so its vector is kept while the model is loaded.
  struct Cache {
    std::mutex mutex;
    std::unordered_map<uint64_t, std::vector<float>> vectors;  // by the hash of a text
  };

  Result<std::vector<std::vector<float>>> Embed(const std::vector<std::string>& texts,
                                                const Deadline& deadline) const;

  model::Encoder encoder_;
  std::shared_ptr<Cache> cache_ = std::make_shared<Cache>();
};

}  // namespace discern::find
