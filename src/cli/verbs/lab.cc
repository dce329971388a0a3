#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "base/hash.h"
#include "cli/terminal.h"
#include "cli/verb.h"
#include "engine/lab/runs.h"
#include "server/access.h"
#include "server/api.h"
#include "server/page.h"

#ifdef __APPLE__
extern char** environ;
#endif

namespace discern::cli {
namespace {

constexpr int kDefaultPort = 8787;
constexpr size_t kTokenBytes = 24;

void OpenInBrowser(std::string url) {
#ifdef __APPLE__
  std::string opener = "open";
#else
  std::string opener = "xdg-open";
#endif
  const std::array<char*, 3> arguments = {opener.data(), url.data(), nullptr};
  // In a group of its own, so that Ctrl+C here leaves the browser open.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  if (posix_spawnp(&child, opener.c_str(), nullptr, &attributes, arguments.data(), environ) == 0) {
    std::thread([child] { waitpid(child, nullptr, 0); }).detach();
  }
  posix_spawnattr_destroy(&attributes);
}

Result<int> Lab(Invocation& invocation) {
  const engine::Call& call = invocation.call;
  DISCERN_ASSIGN(const auto listener,
                 server::HttpServer::Listen(
                     "127.0.0.1", GetInteger(invocation.args, "port").value_or(kDefaultPort),
                     {.body_bytes = engine::kMaxRequestBytes}));
  DISCERN_TRY(engine::lab::AddSpecimenOnce(call));
  const server::Access access{ToHex(RandomBytes(kTokenBytes))};
  // A fragment is sent to no server, and appears in no Referer.
  const std::string url =
      fmt::format("http://127.0.0.1:{}/#token={}", listener->port(), access.token);
  ShowNotice("the lab is at this address until you press Ctrl+C");
  invocation.Print({{"url", url}}, url + "\n");
  if (GetBool(invocation.args, "no-open") != true) OpenInBrowser(url);
  listener->Serve({.admit =
                       [&](const server::Request& request) {
                         auto file = server::PageFile(request);
                         return file ? file : access.Refusal(request);
                       },
                   .answer = std::bind_front(server::AnswerApi, call)});
  return 0;
}

const Registered<Verb> kLab({
    .name = "lab",
    .summary = "Design a search pipeline in the browser, and see whether the answer survives",
    .details =
        R"(Serves a page on this machine only; its address holds a token that lasts until the lab is stopped.
Runs are kept for each folder, and the `folder` provider searches within the current one.)",
    .options = {{"-p,--port", "The port; 0 takes any free one (default 8787)", Takes::kInteger},
                {"--no-open", "Print the address without opening a browser", Takes::kNothing}},
    .run = Lab,
});

}  // namespace
}  // namespace discern::cli
