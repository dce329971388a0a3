// Where model files are, whether they are intact, and how missing ones are fetched.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include "base/deadline.h"
#include "base/files.h"
#include "base/result.h"
#include "model/catalogue.h"

namespace discern::model {

struct HubOptions {
  // As the Hugging Face clients read HF_ENDPOINT, HF_HOME, HF_HUB_OFFLINE, HF_TOKEN and their kin.
  static HubOptions FromEnvironment();

  std::string endpoint = "https://huggingface.co";
  std::string token;
  Path cache;
  // Stands in for both hub and cache when set: a model's files are in folder/OWNER/NAME.
  Path folder;
  // Notes of the files that were hashed, so that an unchanged one is not hashed by every process.
  Path receipts;
  std::string offline_because;  // The setting that forbids downloads, or empty.
  std::chrono::seconds stall_limit{10};
  Milliseconds retry_pause{1000};
};

enum class Hashing : uint8_t { kIfChanged, kAlways };

// Bytes on disk so far, of `total`.
using DownloadProgress = std::function<void(uint64_t done, uint64_t total)>;

// Safe to use from several threads and processes, the Hugging Face clients' among them.
class Hub {
 public:
  explicit Hub(HubOptions options) : options_(std::move(options)) {}

  // Where the model's files are, or will be.
  [[nodiscard]] Path Folder(const ModelSpec& model) const;
  // Whether every file exists, intact or not.
  [[nodiscard]] bool Has(const ModelSpec& model) const;
  // Fails with kNotFound or kCorrupt unless every file has the catalogue's size and hash.
  [[nodiscard]] Status Verify(const ModelSpec& model, Hashing hashing) const;
  // Fails, with the reason and the remedy, when downloads are ruled out.
  [[nodiscard]] Status MayDownload(const ModelSpec& model) const;
  // Fetches the files that are missing or damaged, resuming an earlier attempt.
  [[nodiscard]] Status Pull(const ModelSpec& model, const DownloadProgress& progress,
                            const Deadline& deadline) const;

 private:
  [[nodiscard]] Status VerifyFile(const Path& path, const ModelFile& file, Hashing hashing) const;
  [[nodiscard]] Status PullFile(const ModelSpec& model, const ModelFile& file,
                                const std::function<void(uint64_t)>& progress,
                                const Deadline& deadline) const;

  HubOptions options_;
};

}  // namespace discern::model
