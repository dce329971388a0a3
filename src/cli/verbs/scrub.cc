#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/descriptor.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "cli/terminal.h"
#include "cli/verb.h"
#include "engine/services/secrets.h"
#include "secrets/stream.h"

namespace discern::cli {
namespace {

constexpr size_t kReadBytes = size_t{256} * 1024;
// How long whole lines may wait for more input, so that `tail -f` can be followed.
constexpr Milliseconds kLatency{50};

// Passes bytes through, unless they start with the mark of UTF-16, as PowerShell's output does: no
// rule would match that.
class Decoder {
 public:
  std::string_view Decode(std::string_view bytes) {
    if (is_first_ && (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))) {
      mark_ = bytes.substr(0, 2);
      bytes.remove_prefix(2);
    }
    is_first_ = false;
    if (mark_.empty()) return bytes;
    pending_ += bytes;
    size_t whole = pending_.size() - pending_.size() % 2;
    const size_t high_byte = whole - (mark_[0] == '\xFF' ? 1 : 2);
    const bool splits_pair = whole > 0 && (static_cast<uint8_t>(pending_[high_byte]) >> 2U) == 0x36;
    if (splits_pair) whole -= 2;
    decoded_ = DecodeText(mark_ + pending_.substr(0, whole));
    pending_.erase(0, whole);
    return decoded_;
  }

 private:
  bool is_first_ = true;
  std::string mark_;
  std::string pending_;
  std::string decoded_;
};

Status Filter(int input, std::string_view name, secrets::StreamScrubber& stream) {
  std::string buffer(kReadBytes, '\0');
  Decoder decoder;
  Deadline flush_by = Deadline::After(kLatency);
  while (true) {
    pollfd readable{input, POLLIN, 0};
    const bool is_paused = poll(&readable, 1, static_cast<int>(flush_by.Remaining().count())) == 0;
    if (is_paused) WriteOut(stream.Flush());
    const ssize_t size = read(input, buffer.data(), buffer.size());
    if (is_paused) flush_by = Deadline::After(kLatency);
    if (size == 0) break;
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) {
      return Fail(ErrorCode::kIo, "cannot read {}: {}", name,
                  std::generic_category().message(errno));
    }
    WriteOut(stream.Feed(decoder.Decode({buffer.data(), static_cast<size_t>(size)})));
  }
  WriteOut(stream.Finish());
  return {};
}

Status FilterFile(std::string_view name, secrets::StreamScrubber& stream) {
  if (name.empty() && isatty(STDIN_FILENO) != 0) {
    return Fail(ErrorCode::kInvalid, "no input: name a file, or pipe the text in");
  }
  if (name.empty() || name == "-") return Filter(STDIN_FILENO, "standard input", stream);
  const Descriptor file(open(ExpandHome(name).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) {
    return Fail(errno == ENOENT ? ErrorCode::kNotFound : ErrorCode::kIo, "cannot read {}: {}", name,
                std::generic_category().message(errno));
  }
  return Filter(file.get(), name, stream);
}

Result<int> Scrub(Invocation& invocation) {
  const std::string_view name = GetString(invocation.args, "file").value_or("");
  if (invocation.json) {
    DISCERN_ASSIGN(const std::string bytes, ReadInput(name, engine::kMaxRequestBytes));
    DISCERN_ASSIGN(const JsonObject reply, invocation.Run("scrub", {{"text", DecodeText(bytes)}}));
    invocation.Print(reply, "");
    return 0;
  }
  const Stopwatch stopwatch;
  DISCERN_ASSIGN(secrets::Scrubber scrubber, engine::ScrubberOf(invocation.call));
  secrets::StreamScrubber stream(std::move(scrubber));
  DISCERN_TRY(FilterFile(name, stream));
  size_t total = 0;
  std::vector<std::string> kinds;
  for (const auto& [kind, count] : stream.counts()) {
    total += count;
    kinds.push_back(fmt::format("{} {}", count, kind));
  }
  if (total > 0)
    ShowNotice(fmt::format("masked {}: {}", Plural(total, "secret"), Join(kinds, ", ")));
  if (invocation.trace) WriteErr(fmt::format("scrub · {:.1f} ms\n", stopwatch.ElapsedMs()));
  return 0;
}

const Registered<Verb> kScrub({
    .name = "scrub",
    .summary = "Replace the secrets in a file or stream with placeholders",
    .details = R"(Everything else passes byte for byte, at any size. The same secret always gets the
same placeholder. With --json, the reply also says where each one was and which rule found it.

Examples:
  discern scrub .env
  kubectl logs -f api | discern scrub
  discern scrub build.log --json)",
    .options = {{"file", "The file to read; by default standard input"},
                {.name = "--allow",
                 .help = "A value, or a /pattern/, to leave alone",
                 .takes = Takes::kList,
                 .setting = "scrub.allow"}},
    .run = Scrub,
});

}  // namespace
}  // namespace discern::cli
