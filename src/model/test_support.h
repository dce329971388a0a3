// Shared by this folder's tests.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/json.h"
#include "model/hub.h"
#include "model/tokenizer.h"

namespace discern::model {

// Written by training/golden_outputs.py.
inline const JsonObject& Golden() {
  static const JsonObject golden = *ParseJsonObject(ReadFile("testdata/golden.json", kMiB).value());
  return golden;
}

inline void ExpectGoldenTokens(const Tokenizer& tokenizer, const Json& examples) {
  for (const Json& example : examples.as_array()) {
    std::vector<TokenId> expected;
    for (const Json& id : example.at("ids").as_array()) expected.push_back(id.to_number<TokenId>());
    const std::string_view text = example.at("text").as_string();
    EXPECT_EQ(tokenizer.Encode(text), expected) << text;
  }
}

// `./dev test` pulls the models first.
inline Path RealModel(std::string_view name) {
  return Hub(HubOptions::FromEnvironment()).Folder(*FindModel(name).value());
}

template <typename T>
std::string BytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

inline std::string SafetensorsBytes(const std::string& header, const std::string& data) {
  return BytesOf<uint64_t>({header.size()}) + header + data;
}

}  // namespace discern::model
