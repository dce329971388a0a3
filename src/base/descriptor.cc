#include "base/descriptor.h"

#include <unistd.h>

#include <cerrno>

namespace discern {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace discern
