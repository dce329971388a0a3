#include "base/curl.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

namespace discern {
namespace {

#ifdef __APPLE__
constexpr const char* kLibrary = "libcurl.4.dylib";
#else
constexpr const char* kLibrary = "libcurl.so.4";
#endif

void* Required(void* loaded) {
  constexpr int kLoaderFailed = 127;
  if (loaded != nullptr) return loaded;
  fmt::print(stderr, "discern: {}; install libcurl\n", dlerror());  // NOLINT(concurrency-mt-unsafe)
  _exit(kLoaderFailed);
}

}  // namespace

void* CurlLibrary::Find(const char* name) {
  static void* const library = Required(dlopen(kLibrary, RTLD_LAZY));
  return Required(dlsym(library, name));
}

const CurlLibrary& Curl() {
  static const CurlLibrary library;
  return library;
}

}  // namespace discern
