// Deployments are only resolved here; nothing is sent.
#include "judge/deployment.h"

#include <gmock/gmock.h>

#include <atomic>

#include "judge/health.h"

namespace discern::judge {
namespace {

using ::testing::HasSubstr;

class Deployments : public ::testing::Test {
 protected:
  Deployments() {
    for (const char* name : {"JEV_ENDPOINT", "JEV_MODEL", "JEV_API_KEY", "TYPESAFE_BASE_URL",
                             "TYPESAFE_AI_BASE_URL", "TYPESAFE_DEFAULT_MODEL"}) {
      unsetenv(name);
    }
    for (const char* name : {"TYPESAFE_API_KEY", "OPENCODE_API_KEY", "OPENCODE_GO_API_KEY",
                             "OPENROUTER_API_KEY", "AI_GATEWAY_API_KEY"}) {
      setenv(name, "made-up", 1);
    }
  }

  // "endpoint model key-source", or the error.
  static std::string Resolved(const char* settings) {
    const auto resolved = ResolveDeployment(*ParseJsonObject(settings));
    if (!resolved) return resolved.error().message;
    const Deployment& deployment = resolved->value();
    return fmt::format("{} {} {}", deployment.endpoint, deployment.model,
                       deployment.key ? deployment.key->source : "keyless");
  }
};

TEST_F(Deployments, EachKeyGoesOnlyToItsIssuer) {
  for (const auto& [settings, expected] : std::vector<std::pair<const char*, const char*>>{
           {R"({"provider":"typesafe"})",
            "https://api.typesafe.ai/v1/systemone jev-latest TYPESAFE_API_KEY"},
           {R"({"provider":"zen"})",
            "https://opencode.ai/zen/v1/systemone jev-1.13 OPENCODE_API_KEY"},
           {R"({"provider":"zen","endpoint":"https://opencode.ai/zen/go/v1"})",
            "https://opencode.ai/zen/go/v1/systemone jev-1.13 OPENCODE_GO_API_KEY"},
           {R"({"provider":"openrouter"})",
            "https://openrouter.ai/api/v1/systemone ~typesafe/jev-latest OPENROUTER_API_KEY"},
           {R"({"provider":"vercel","model":"m"})",
            "https://ai-gateway.vercel.sh/typesafe/v1/systemone m AI_GATEWAY_API_KEY"},
           {R"({"provider":"typesafe","endpoint":"https://api.typesafe.ai.test/ask"})",
            "https://api.typesafe.ai.test/ask jev-latest keyless"},
           {R"({"provider":"custom","endpoint":"http://localhost:11434","apiKey":"k"})",
            "http://localhost:11434/v1/systemone jev-latest judge.apiKey"}}) {
    EXPECT_EQ(Resolved(settings), expected);
  }
}

TEST_F(Deployments, TheEnvironmentSuppliesAnEndpointButGetsNoKeyForIt) {
  setenv("TYPESAFE_BASE_URL", "https://gateway.test/jev/", 1);
  EXPECT_EQ(Resolved(R"({"provider":"typesafe"})"),
            "https://gateway.test/jev/v1/systemone jev-latest keyless");
  EXPECT_THAT(Resolved(R"({"provider":"zen"})"), HasSubstr("https://opencode.ai/"));
  EXPECT_THAT(Resolved(R"({"provider":"typesafe","apiKey":"k"})"),
              HasSubstr("key is not sent to TYPESAFE_BASE_URL"));
  EXPECT_FALSE(ResolveDeployment({}).value());
}

TEST_F(Deployments, ABadEndpointIsAnError) {
  EXPECT_THAT(Resolved(R"({"provider":"custom"})"), HasSubstr("needs judge.endpoint"));
  EXPECT_EQ(Resolved(R"({"provider":"custom","endpoint":"http://box.test/v1"})"),
            "judge.endpoint must use https unless it is on this machine");
  EXPECT_EQ(Resolved(R"({"provider":"custom","endpoint":"localhost:11434"})"),
            "judge.endpoint is not an http or https URL");
}

TEST(Health, GoesDownAfterRepeatedOutagesAndRecoversByItself) {
  const Status outage = Fail(ErrorCode::kUnavailable, "no answer");
  std::atomic<int> probes = 0;
  std::atomic<bool> is_back = false;
  Health health([&](const Deadline&) { return ++probes, is_back ? Status() : outage; },
                Milliseconds(1));
  for (int round = 0; round < 2; ++round) {
    is_back = false;
    probes = 0;
    health.Record(outage);
    health.Record(outage);
    EXPECT_FALSE(health.IsDown());
    health.Record(outage);
    const Deadline patience = Deadline::After(Milliseconds(20'000));
    while (probes < 2 && patience.Sleep(Milliseconds(1))) {
    }
    EXPECT_EQ(GetString(health.Describe(), "state"), "down");
    is_back = true;
    while (health.IsDown() && patience.Sleep(Milliseconds(1))) {
    }
    EXPECT_EQ(GetString(health.Describe(), "state"), "ok");
  }
}

}  // namespace
}  // namespace discern::judge
