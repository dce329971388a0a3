// One file from the hub. Internal to this folder.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "model/hub.h"

namespace discern::model {

// Fetches `url` into "<target>.incomplete", carrying on from what is there, and renames it to
// `target` once its hash is right. The caller must hold the blob's lock.
Status Download(const std::string& url, const ModelFile& file, const Path& target,
                const HubOptions& options, const std::function<void(uint64_t)>& progress,
                const Deadline& deadline);

// The failure of the last system call on `path`.
[[nodiscard]] std::unexpected<Error> CannotWrite(const Path& path);

}  // namespace discern::model
