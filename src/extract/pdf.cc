#include "extract/pdf.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "base/sockets.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "extract/document.h"

namespace discern::extract {
namespace {

constexpr Milliseconds kTimeLimit{30'000};

// Starts pdftotext with `channel` as its input and output, and with an empty environment.
Result<pid_t> Start(Descriptor channel) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, channel.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, channel.get(), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::string program = "pdftotext";
  std::string standard_stream = "-";
  const std::array<char*, 4> arguments = {program.data(), standard_stream.data(),
                                          standard_stream.data(), nullptr};
  const std::array<char*, 1> environment = {nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(),
                                 environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    return Fail(ErrorCode::kUnavailable, "reading a PDF needs pdftotext; install poppler-utils");
  }
  return child;
}

// Sends `input` while collecting the output, until the other end closes.
Result<std::string> Exchange(const Descriptor& channel, std::string_view input,
                             const Deadline& deadline) {
  constexpr int kCancelCheckMs = 50;
  std::string output;
  std::array<char, 65536> buffer{};
  while (output.size() <= kMaxSourceBytes) {
    DISCERN_TRY(deadline.Check("reading the PDF"));
    pollfd wanted{channel.get(), static_cast<short>(input.empty() ? POLLIN : POLLIN | POLLOUT), 0};
    if (poll(&wanted, 1, kCancelCheckMs) <= 0) continue;
    if (!input.empty()) {
      const ssize_t sent =
          send(channel.get(), input.data(), input.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (sent > 0) input.remove_prefix(static_cast<std::size_t>(sent));
      if (input.empty()) shutdown(channel.get(), SHUT_WR);
    }
    const ssize_t received = recv(channel.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (received == 0 || (received < 0 && errno != EAGAIN && errno != EINTR)) return output;
    if (received > 0) output.append(buffer.data(), static_cast<std::size_t>(received));
  }
  return Fail(ErrorCode::kTooLarge, "the PDF holds more than {} MiB of text",
              kMaxSourceBytes >> 20U);
}

}  // namespace

Result<std::string> PdfToText(std::string_view pdf, const Deadline& deadline) {
  // A socket, unlike a pipe, can be written without risking SIGPIPE.
  auto [ours, theirs] = OpenSocketPair();
  if (!ours) return Fail(ErrorCode::kIo, "cannot start pdftotext: too many open files");
  DISCERN_ASSIGN(const pid_t child, Start(std::move(theirs)));
  const Result<std::string> output = Exchange(ours, pdf, deadline.Within(kTimeLimit));
  if (!output) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (!output) return output;
  if (status != 0) return Fail(ErrorCode::kInvalid, "the PDF is damaged or needs a password");
  return std::string(Trim(ReplaceAll(ToValidUtf8(*output), "\f", "\n")));
}

}  // namespace discern::extract
