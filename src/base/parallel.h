#pragma once

#include <cstddef>
#include <functional>

namespace discern {

// The processors that this process may run on; at least 1.
size_t ProcessorCount();

// Runs task(0) … task(count - 1) on at most `threads` threads, the caller's among them, and returns
// when all have ended. Tasks start in order. The first exception is rethrown to the caller.
void ParallelFor(size_t count, size_t threads, const std::function<void(size_t)>& task);

}  // namespace discern
