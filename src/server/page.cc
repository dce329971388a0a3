#include "server/page.h"

#include "base/embedded.h"

namespace discern::server {

std::span<const EmbeddedFile> PageFiles();

namespace {

const char* ContentType(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  return name.ends_with(".css") ? "text/css; charset=utf-8" : "text/html; charset=utf-8";
}

}  // namespace

std::optional<Reply> PageFile(const Request& request) {
  if (request.method != "GET") return std::nullopt;
  const std::string path = request.path == "/" ? "/index.html" : request.path;
  for (const EmbeddedFile& file : PageFiles()) {
    if (path != fmt::format("/{}", file.name)) continue;
    return Reply{.body = std::string(file.bytes),
                 .content_type = ContentType(file.name),
                 .headers = {{"Content-Security-Policy",
                              "default-src 'self'; img-src data:; base-uri 'none'; "
                              "form-action 'none'; frame-ancestors 'none'"},
                             {"Referrer-Policy", "no-referrer"}}};
  }
  return std::nullopt;
}

}  // namespace discern::server
