#include "model/hub.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <initializer_list>
#include <optional>

#include "base/descriptor.h"
#include "base/strings.h"
#include "model/damage.h"
#include "model/download.h"
#include "model/mapped_file.h"

namespace discern::model {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> FirstEnv(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (auto value = Env(name)) return value;
  }
  return std::nullopt;
}

bool IsOn(const char* variable) {
  const std::string value = ToLower(Env(variable).value_or(""));
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

// Expands "~", "$NAME" and "${NAME}", leaving unset names as they are.
Path ExpandPath(std::string_view path) {
  std::string expanded;
  for (size_t at = 0; at < path.size();) {
    const bool braced = path.substr(at).starts_with("${");
    const size_t begin = at + (braced ? 2 : 1);
    size_t end = begin;
    while (path[at] == '$' && end < path.size() && (IsAlnum(path[end]) || path[end] == '_')) ++end;
    const auto value =
        end > begin ? Env(std::string(path, begin, end - begin).c_str()) : std::nullopt;
    expanded += value.value_or(std::string(1, path[at]));
    at = value ? end + (braced ? 1 : 0) : at + 1;
  }
  return ExpandHome(expanded);
}

Path EnvPath(std::initializer_list<const char*> names, const Path& fallback) {
  const auto value = FirstEnv(names);
  return value ? ExpandPath(*value) : fallback;
}

std::string CacheName(const ModelSpec& model) {
  return "models--" + ReplaceAll(model.repository, "/", "--");
}

// The lock lasts as long as the result.
Result<Descriptor> Lock(const Path& path, const Deadline& deadline) {
  DISCERN_TRY(MakeFolders(path.parent_path()));
  Descriptor lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0664));
  if (!lock) return CannotWrite(path);
  // A file system without locks is no reason to fail: the hash still guards the result.
  while (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (!deadline.Sleep(Milliseconds(50)))
      DISCERN_TRY(deadline.Check("waiting for another download"));
  }
  return lock;
}

// Points a snapshot's file at its blob, or moves the blob there where links are unavailable.
Status Link(const Path& blob, const Path& target) {
  DISCERN_TRY(MakeFolders(target.parent_path()));
  std::error_code error;
  fs::remove(target, error);
  fs::create_symlink(blob.lexically_relative(target.parent_path()), target, error);
  if (error && rename(blob.c_str(), target.c_str()) != 0) return CannotWrite(target);
  return {};
}

}  // namespace

HubOptions HubOptions::FromEnvironment() {
  HubOptions options;
  options.endpoint = Env("HF_ENDPOINT").value_or(options.endpoint);
  while (options.endpoint.ends_with('/')) options.endpoint.pop_back();
  const Path home = EnvPath({"HF_HOME"}, XdgFolder("XDG_CACHE_HOME", ".cache") / "huggingface");
  options.cache = EnvPath({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}, home / "hub");
  const char* offline = Env("HF_HUB_OFFLINE") ? "HF_HUB_OFFLINE" : "TRANSFORMERS_OFFLINE";
  if (IsOn(offline)) options.offline_because = fmt::format("{} is set", offline);
  if (!IsOn("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
    const auto saved = ReadFile(EnvPath({"HF_TOKEN_PATH"}, home / "token"), kMiB);
    options.token = FirstEnv({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"})
                        .value_or(std::string(Trim(saved.value_or(""))));
  }
  const auto seconds =
      std::strtol(Env("HF_HUB_DOWNLOAD_TIMEOUT").value_or("").c_str(), nullptr, 10);
  if (seconds > 0) options.stall_limit = std::chrono::seconds(std::min(seconds, 3600L));
  return options;
}

Path Hub::Folder(const ModelSpec& model) const {
  if (!options_.folder.empty()) return options_.folder / model.repository;
  return options_.cache / CacheName(model) / "snapshots" / model.revision;
}

bool Hub::Has(const ModelSpec& model) const {
  return std::ranges::all_of(model.files, [folder = Folder(model)](const ModelFile& file) {
    std::error_code ignored;
    return fs::exists(folder / file.path, ignored);
  });
}

Status Hub::VerifyFile(const Path& path, const ModelFile& file, Hashing hashing) const {
  DISCERN_ASSIGN(const MappedFile mapped, MappedFile::Open(path));
  if (mapped.bytes().size() != file.bytes) {
    return DamagedFile(path.string(), fmt::format("it has {} bytes instead of {}",
                                                  mapped.bytes().size(), file.bytes));
  }
  const bool keeps_receipts = !options_.receipts.empty();
  const Path receipt = options_.receipts / file.sha256;
  if (keeps_receipts && hashing == Hashing::kIfChanged &&
      ReadFile(receipt, kMiB).value_or("") == mapped.version()) {
    return {};
  }
  if (mapped.Sha256() != file.sha256) {
    std::error_code ignored;
    if (keeps_receipts) fs::remove(receipt, ignored);
    return DamagedFile(path.string(), "its SHA-256 is not the pinned one");
  }
  // Without a receipt the next process merely hashes the file again.
  if (keeps_receipts) std::ignore = ReplaceFile(receipt, mapped.version());
  return {};
}

Status Hub::Verify(const ModelSpec& model, Hashing hashing) const {
  for (const ModelFile& file : model.files) {
    DISCERN_TRY(VerifyFile(Folder(model) / file.path, file, hashing));
  }
  return {};
}

Status Hub::MayDownload(const ModelSpec& model) const {
  if (!options_.folder.empty()) {
    return Fail(ErrorCode::kUnavailable,
                "models.folder is set, so nothing is downloaded; fill it with `hf download {} "
                "--revision {} --local-dir {}`",
                model.repository, model.revision, Folder(model).string());
  }
  if (!options_.offline_because.empty()) {
    return Fail(ErrorCode::kUnavailable,
                "the model {} is not on disk and {}; allow downloads and run `discern models pull`",
                model.name, options_.offline_because);
  }
  return {};
}

Status Hub::PullFile(const ModelSpec& model, const ModelFile& file,
                     const std::function<void(uint64_t)>& progress,
                     const Deadline& deadline) const {
  const std::string name = CacheName(model);
  DISCERN_ASSIGN(const Descriptor lock,
                 Lock(options_.cache / ".locks" / name / (file.etag + ".lock"), deadline));
  const Path target = Folder(model) / file.path;
  if (VerifyFile(target, file, Hashing::kIfChanged)) return {};  // Fetched while we waited.
  const Path blob = options_.cache / name / "blobs" / file.etag;
  if (!VerifyFile(blob, file, Hashing::kAlways)) {
    const std::string url = fmt::format("{}/{}/resolve/{}/{}", options_.endpoint, model.repository,
                                        model.revision, file.path);
    DISCERN_TRY(Download(url, file, blob, options_, progress, deadline));
  }
  return Link(blob, target);
}

Status Hub::Pull(const ModelSpec& model, const DownloadProgress& progress,
                 const Deadline& deadline) const {
  uint64_t done = 0;
  for (const ModelFile& file : model.files) {
    if (!VerifyFile(Folder(model) / file.path, file, Hashing::kAlways)) {
      DISCERN_TRY(MayDownload(model));
      const Status pulled = PullFile(
          model, file, [&](uint64_t bytes) { progress(done + bytes, model.Bytes()); }, deadline);
      if (!pulled) {
        progress(model.Bytes(), model.Bytes());
        const ErrorCode code = deadline.Expired() ? pulled.error().code : ErrorCode::kUnavailable;
        return Fail(code,
                    "the model {} could not be downloaded: {}; try `discern models pull` again, "
                    "or set HF_ENDPOINT or models.folder",
                    model.name, pulled.error().message);
      }
    }
    done += file.bytes;
  }
  progress(done, done);
  return {};
}

}  // namespace discern::model
