#include <unistd.h>

#include "cli/verb.h"
#include "engine/activity.h"
#include "mcp/server.h"

namespace discern::cli {
namespace {

Result<int> Serve(Invocation& invocation) {
  engine::Call call = invocation.call;
  const std::string fallback = Env("CLAUDE_PROJECT_DIR").value_or(".");
  const Path root = ExpandHome(GetString(invocation.args, "root").value_or(fallback));
  DISCERN_ASSIGN(call.project, engine::Project::Open(root, invocation.settings));
  call.via = engine::kMcp;
  mcp::Server server(call, STDOUT_FILENO);
  server.Serve(STDIN_FILENO);
  engine::FlushActivity(call.engine);
  // Neither a download nor a call that ignores cancellation may outlive the client.
  _exit(0);
}

const Registered<Verb> kMcp({
    .name = "mcp",
    .summary = "Serve the agent's tools to an MCP client on standard input and output",
    .details = R"(Offers those of web_search, web_read, recall, jev_find, jev_screen, jev_decide and
jev_judge_many that can work. `discern setup` registers it; for another client:

  {"mcpServers": {"discern": {"command": "discern", "args": ["mcp"]}}})",
    .options = {{"--root", "The project (default: $CLAUDE_PROJECT_DIR, else the current folder)"}},
    .run = Serve,
});

}  // namespace
}  // namespace discern::cli
