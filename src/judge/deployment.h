#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/deadline.h"
#include "base/json.h"
#include "net/api_key.h"

namespace discern::judge {

// What one request may hold. A server that refuses less is asked again in halves.
struct RequestLimits {
  size_t questions = 0;
  size_t tokens = 0;  // of the state and all questions together
};

// A hosted judge, as the `judge` settings and the environment describe it.
struct Deployment {
  std::string provider;
  std::string endpoint;  // empty when the agent's host makes the request
  std::string model;     // empty leaves the choice to the host
  std::vector<std::string> known_models;
  std::optional<net::ApiKey> key;
  std::string how_to_set_key;
  bool is_preset = false;  // the endpoint is the provider's own service
  RequestLimits limits;
  double dollars_per_million_tokens = 0;
  Milliseconds timeout{};  // for one judgment, retries included

  [[nodiscard]] bool ThroughHost() const { return endpoint.empty(); }
};

// Nothing for the provider "local". Uses no network.
//
// A key from the environment or a default key file is used only with its issuer's origin, and a
// configured key never with an endpoint that the environment supplied.
Result<std::optional<Deployment>> ResolveDeployment(const JsonObject& settings);

}  // namespace discern::judge
