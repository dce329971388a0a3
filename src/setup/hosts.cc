#include "setup/hosts.h"

#include <array>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "base/utf8.h"

namespace discern::setup {

std::span<const Host* const> Hosts() {
  static const std::array<const Host*, 3> hosts = {&kOpenCode, &kClaudeCode, &kCodex};
  return hosts;
}

Result<const Host*> FindHost(std::string_view id) {
  for (const Host* host : Hosts()) {
    if (host->id == id) return host;
  }
  return Fail(ErrorCode::kInvalid, "no host `{}`; name opencode, claude-code or codex",
              OneLine(id, 40));
}

std::string Diagnose(const Host& host) {
  const auto references = host.references();
  if (!references) return "broken: " + references.error().message;
  for (const Path& file : *references) {
    std::error_code ignored;
    if (!std::filesystem::exists(file, ignored)) {
      return fmt::format("broken: {} is gone; run `discern setup {}`", file.native(), host.id);
    }
  }
  return references->empty() ? "not set up" : "set up";
}

Result<Path> OwnProgram() {
  std::string link = "/proc/self/exe";
#ifdef __APPLE__
  uint32_t size = PATH_MAX;
  link.resize(size);
  _NSGetExecutablePath(link.data(), &size);
#endif
  std::error_code error;
  Path program = std::filesystem::canonical(link.c_str(), error);
  if (error)
    return Fail(ErrorCode::kIo, "cannot find this program's own path: {}", error.message());
  return program;
}

}  // namespace discern::setup
