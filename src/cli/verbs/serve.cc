#include "base/strings.h"
#include "cli/terminal.h"
#include "cli/verb.h"
#include "engine/services/judge.h"
#include "server/access.h"
#include "server/api.h"

namespace discern::cli {
namespace {

constexpr int kDefaultPort = 8788;

Result<int> Serve(Invocation& invocation) {
  const JsonObject& args = invocation.args;
  std::string address(GetString(args, "host").value_or("localhost"));
  if (address == "localhost") address = "127.0.0.1";
  DISCERN_ASSIGN(const server::Token token,
                 server::FindToken(std::string(GetString(args, "token-file").value_or(""))));
  server::Access access{token.value};
  for (const std::string& name : GetStrings(args, "allow-host")) {
    access.host_names.push_back(ToLower(name));
  }
  DISCERN_ASSIGN(
      const auto listener,
      server::HttpServer::Listen(address, GetInteger(args, "port").value_or(kDefaultPort)));

  const net::Url url{.scheme = "http", .host = address, .port = listener->port()};
  if (!url.IsLoopback()) {
    ShowNotice("other machines can connect, and nothing is encrypted; put a TLS proxy in front");
  }
  ShowNotice(fmt::format("the bearer token is in {}", token.source));
  invocation.Print({{"url", url.Origin()}, {"tokenSource", token.source}}, url.Origin() + "\n");
  engine::CheckJudgeInBackground(invocation.call);
  listener->Serve({.admit = std::bind_front(&server::Access::Refusal, access),
                   .answer = std::bind_front(server::AnswerApi, invocation.call)});
  return 0;
}

const Registered<Verb> kServe({
    .name = "serve",
    .summary = "Serve the operations over HTTP, with a System One route",
    .details =
        R"(Offers POST /api/<operation>, POST /v1/systemone and GET /v1/models; GET /api lists the operations.
Every request needs the bearer token: DISCERN_TOKEN, or one that is made on first use.
File paths are confined to the current folder.

Example:
  curl -H "Authorization: Bearer $DISCERN_TOKEN" -d '{"text":"…"}' localhost:8788/api/screen)",
    .options = {{"--host", "The IP address to listen on (default 127.0.0.1)"},
                {"-p,--port", "The port; 0 takes any free one (default 8788)", Takes::kInteger},
                {"--token-file", "A file that holds the bearer token"},
                {"--allow-host", "A further name under which the server is reached", Takes::kList}},
    .run = Serve,
});

}  // namespace
}  // namespace discern::cli
