// The models that discern can download: one file each in catalogue/.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace discern::model {

struct ModelFile {
  std::string path;
  uint64_t bytes = 0;
  std::string sha256;
  std::string etag;  // The hub's name for its blob: the SHA-256, or for a small file git's SHA-1.
};

struct ModelSpec {
  std::string name;        // The catalogue file's stem, such as "ms-marco-MiniLM-L6-v2".
  std::string alias;       // A shorter name, or empty.
  std::string repository;  // "owner/name" on the hub.
  std::string revision;    // A commit.
  std::string purpose;
  std::string licence;
  bool is_default = false;  // Used with default settings.
  std::vector<ModelFile> files;

  [[nodiscard]] uint64_t Bytes() const;
};

std::span<const ModelSpec> Catalogue();
// By name, alias or repository, in any letter case.
Result<const ModelSpec*> FindModel(std::string_view name);

}  // namespace discern::model
