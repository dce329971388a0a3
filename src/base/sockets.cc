#include "base/sockets.h"

#include <fcntl.h>
#include <sys/socket.h>

namespace discern {
namespace {

// Set at creation where the system allows, since another thread may start a child at any moment.
#ifdef SOCK_CLOEXEC
constexpr int kStream = SOCK_STREAM | SOCK_CLOEXEC;
Descriptor Own(int number) { return Descriptor(number); }
int Accept(int listener) { return accept4(listener, nullptr, nullptr, SOCK_CLOEXEC); }
#else
constexpr int kStream = SOCK_STREAM;
Descriptor Own(int number) {
  if (number >= 0) fcntl(number, F_SETFD, FD_CLOEXEC);
  return Descriptor(number);
}
int Accept(int listener) { return accept(listener, nullptr, nullptr); }
#endif

}  // namespace

Descriptor OpenSocket(int family) { return Own(socket(family, kStream, 0)); }

Descriptor AcceptSocket(const Descriptor& listener) { return Own(Accept(listener.get())); }

std::array<Descriptor, 2> OpenSocketPair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, kStream, 0, ends.data()) != 0) ends = {-1, -1};
  return {Own(ends[0]), Own(ends[1])};
}

}  // namespace discern
