#pragma once

#include <functional>
#include <memory>

#include "base/deadline.h"
#include "base/json.h"
#include "judge/deployment.h"
#include "secrets/scrubbed.h"

namespace discern::judge {

enum class Retry { kAsUsual, kNever };

// Delivers one System One request and gives its reply, not yet validated. Fails with kTooLarge when
// a smaller request might succeed, and with kUnavailable or kTimeout for an outage.
using Transport =
    std::function<Result<JsonObject>(const secrets::Scrubbed& request, Retry, const Deadline&)>;

// Posts to the deployment's endpoint. As the official SDK does, it tries twice more after 408, 429,
// 5xx or a failed connection, waiting as long as the server asks, else half a second and doubling.
Transport HttpTransport(std::shared_ptr<const Deployment> deployment);

}  // namespace discern::judge
