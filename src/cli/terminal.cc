#include "cli/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>

#include "base/descriptor.h"
#include "base/files.h"
#include "base/strings.h"
#include "base/utf8.h"

namespace discern::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1B[K";

bool Write(int descriptor, std::string_view text) {
  if (isatty(descriptor) == 0) return WriteAll(descriptor, text);
  return WriteAll(descriptor, WithoutControls(text));
}

}  // namespace

void WriteOut(std::string_view text) {
  if (Write(STDOUT_FILENO, text)) return;
  if (errno == EPIPE) _exit(0);
  ShowNotice("cannot write the output: " + std::generic_category().message(errno));
  _exit(2);
}

void WriteErr(std::string_view text) { Write(STDERR_FILENO, text); }

void ShowNotice(std::string_view message) {
  if (isatty(STDERR_FILENO) != 0) WriteAll(STDERR_FILENO, kEraseLine);
  WriteErr(fmt::format("discern: {}\n", OneLine(message, 1000)));
}

void ShowProgress(std::string_view activity, size_t done, size_t total) {
  constexpr size_t kWidth = 24;
  if (isatty(STDERR_FILENO) == 0) return;
  std::string line(kEraseLine);
  if (done < total) {
    const size_t filled = done * kWidth / total;
    line += fmt::format("{} [{}{}] {}%", OneLine(activity, 45), std::string(filled, '#'),
                        std::string(kWidth - filled, '.'), done * 100 / total);
  }
  static std::mutex mutex;
  static std::string shown;
  const std::lock_guard lock(mutex);
  if (std::exchange(shown, line) != line) WriteAll(STDERR_FILENO, line);
}

Result<std::string> ReadInput(std::string_view name, size_t limit) {
  if (!name.empty() && name != "-") return ReadFile(ExpandHome(name), limit);
  if (name.empty() && isatty(STDIN_FILENO) != 0) {
    return Fail(ErrorCode::kInvalid, "no input: name a file, or pipe the text in");
  }
  return ReadStandardInput(limit);
}

}  // namespace discern::cli
