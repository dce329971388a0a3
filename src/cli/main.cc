#include <csignal>

#include "cli/command_line.h"
#include "cli/terminal.h"

namespace discern::cli {
namespace {

constexpr int kFailed = 2;

Result<int> Run(const CommandLine& line) {
  engine::Engine engine;
  Invocation invocation{line.args, line.settings, line.json, line.trace, {.engine = engine}};
  if (!line.verb->opens_project) {
    DISCERN_ASSIGN(invocation.call.project, engine::Project::Open(".", line.settings));
  }
  invocation.call.notify = ShowNotice;
  invocation.call.progress = ShowProgress;
  return line.verb->run(invocation);
}

int Main(int argc, const char* const* argv) {
  // A peer that hangs up is an error on that one connection, not the end of a server.
  std::signal(SIGPIPE, SIG_IGN);
  // Likewise a file that reaches its size limit is an error on that one write.
  std::signal(SIGXFSZ, SIG_IGN);
  const Result<CommandLine> line = ParseCommandLine(argc, argv);
  if (line && line->verb == nullptr) return 0;
  const Result<int> status = line ? Run(*line) : std::unexpected(line.error());
  if (status) return *status;
  if (line && line->json) WriteOut(ToJson(engine::ErrorReply(status.error())) + '\n');
  ShowNotice(status.error().message);
  return kFailed;
}

}  // namespace
}  // namespace discern::cli

int main(int argc, char** argv) { return discern::cli::Main(argc, argv); }
