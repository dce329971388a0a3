#include <unistd.h>

#include "cli/verb.h"
#include "engine/activity.h"
#include "rpc/server.h"

namespace discern::cli {
namespace {

Result<int> Serve(Invocation& invocation) {
  rpc::Server server(invocation.call.engine, invocation.call.project, STDOUT_FILENO);
  server.Serve(STDIN_FILENO);
  engine::FlushActivity(invocation.call.engine);
  // Neither a download nor a request that ignores cancellation may outlive the host.
  _exit(0);
}

const Registered<Verb> kRpc({
    .name = "rpc",
    .summary = "Serve every operation as JSON-RPC on standard input and output",
    .details = R"(The OpenCode plugin starts this itself. Requests run concurrently and can be
cancelled; the server exits when its input closes. docs/rpc.md has the protocol.)",
    .run = Serve,
});

}  // namespace
}  // namespace discern::cli
