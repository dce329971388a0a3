#include "model/download.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <optional>
#include <system_error>

#include "base/descriptor.h"
#include "base/utf8.h"
#include "model/mapped_file.h"
#include "net/http.h"

namespace discern::model {
namespace {

constexpr int kMaxRetries = 5;  // In a row, with no progress.
constexpr Milliseconds kLongestPause = std::chrono::minutes(1);

// The hub states its pause as `RateLimit: "api";r=0;t=55`.
std::optional<Milliseconds> RequestedPause(const net::Response& response) {
  const std::string limit(response.header("RateLimit").value_or(""));
  const size_t at = limit.find("t=");
  if (at == std::string::npos) return response.RetryAfter();
  return std::chrono::seconds(std::clamp(std::strtol(&limit[at + 2], nullptr, 10), 0L, 86400L));
}

Error Refusal(const net::Response& response) {
  const auto detail = response.header("X-Error-Message");
  return {ErrorCode::kUnavailable,
          fmt::format("{} answered HTTP {}{}", response.url.host, response.status,
                      detail ? fmt::format(" ({})", OneLine(*detail, 120)) : "")};
}

class Transfer {
 public:
  Transfer(const ModelFile& file, Path path, const HubOptions& options,
           const std::function<void(uint64_t)>& progress)
      : file_(file), path_(std::move(path)), options_(options), progress_(progress) {}

  Status Run(const std::string& url, const Deadline& deadline) {
    DISCERN_TRY(MakeFolders(path_.parent_path()));
    partial_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!partial_) return CannotWrite(path_);
    size_ = static_cast<uint64_t>(lseek(partial_.get(), 0, SEEK_END));
    const bool resumed = size_ > 0;
    DISCERN_TRY(Complete(url, deadline));
    if (IsIntact()) return {};
    if (resumed) {  // What an earlier attempt left may have been at fault.
      DISCERN_TRY(StartOver());
      DISCERN_TRY(Complete(url, deadline));
      if (IsIntact()) return {};
    }
    unlink(path_.c_str());
    return Fail(ErrorCode::kUnavailable, "the {} that arrived does not have the pinned SHA-256",
                file_.path);
  }

 private:
  [[nodiscard]] bool IsIntact() const {
    const auto mapped = MappedFile::Open(path_);
    return mapped && mapped->Sha256() == file_.sha256;
  }

  Status StartOver() {
    size_ = 0;
    if (ftruncate(partial_.get(), 0) != 0) return CannotWrite(path_);
    return {};
  }

  Result<net::Response> Attempt(const std::string& url, const Deadline& deadline) {
    net::Request request{.url = url,
                         .max_body_bytes = std::max<uint64_t>(file_.bytes, kMiB),
                         .range_start = size_,
                         .stall_limit = options_.stall_limit};
    if (sends_token_) request.headers.push_back({"Authorization", "Bearer " + options_.token});
    request.sink = {.begin =
                        [this](const net::Response& head, std::optional<uint64_t>) {
                          reached_ = true;
                          return head.status == 206 ? Status() : StartOver();
                        },
                    .write = [this](std::string_view bytes) -> Status {
                      if (!WriteAll(partial_.get(), bytes)) return CannotWrite(path_);
                      size_ += bytes.size();
                      progress_(std::min(size_, file_.bytes));
                      return {};
                    }};
    return net::Send(request, deadline);
  }

  Status Complete(const std::string& url, const Deadline& deadline) {
    uint64_t furthest = size_;
    for (int retries = 0; size_ < file_.bytes; ++retries) {
      const auto response = Attempt(url, deadline);
      if (response && response->ok()) break;
      if (response && response->status == 401 && std::exchange(sends_token_, false)) {
        continue;  // A stale token must not stand between the user and a public file.
      }
      if (size_ > furthest) {
        furthest = size_;
        retries = 0;
      }
      const Error error = response ? Refusal(*response) : response.error();
      // A hub that was never reached is given up at once: callers are waiting, and can do without.
      const bool transient = response ? response->status == 429 || response->status >= 500
                                      : reached_ && (error.code == ErrorCode::kUnavailable ||
                                                     error.code == ErrorCode::kTimeout);
      const Milliseconds pause =
          (response ? RequestedPause(*response) : std::nullopt).value_or(options_.retry_pause);
      if (!transient || retries == kMaxRetries || pause > kLongestPause) {
        return std::unexpected(error);
      }
      if (!deadline.Sleep(pause)) return deadline.Check("the download");
    }
    return {};
  }

  const ModelFile& file_;
  Path path_;
  const HubOptions& options_;
  const std::function<void(uint64_t)>& progress_;
  Descriptor partial_;
  uint64_t size_ = 0;
  bool reached_ = false;
  bool sends_token_ = !options_.token.empty();
};

}  // namespace

std::unexpected<Error> CannotWrite(const Path& path) {
  return Fail(ErrorCode::kIo, "cannot write {}: {}", path.string(),
              std::generic_category().message(errno));
}

Status Download(const std::string& url, const ModelFile& file, const Path& target,
                const HubOptions& options, const std::function<void(uint64_t)>& progress,
                const Deadline& deadline) {
  const Path partial = target.string() + ".incomplete";
  DISCERN_TRY(Transfer(file, partial, options, progress).Run(url, deadline));
  if (rename(partial.c_str(), target.c_str()) != 0) return CannotWrite(target);
  return {};
}

}  // namespace discern::model
