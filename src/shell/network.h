#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shell/step.h"

namespace discern::shell {

// Gathers whom one command contacts and what it sends them.
class Network {
 public:
  explicit Network(Step& step) : step_(step) {}

  // A URL, or a bare host.
  void AddUrl(const Value& url);
  void AddUpload(const Value& file);
  // Text to send, in which `@file` stands for a file's content.
  void AddData(const Value& data);
  // These two return false, and do nothing, unless the word is `host:path` or a URL.
  bool AddRemoteSource(const Value& word);
  bool AddRemoteDestination(const Value& word, const Words& sources);

  // Records the effects and hazards, given the verb of the rule that matched.
  void Finish(std::string_view verb, const Input& input);

 private:
  Step& step_;
  std::vector<std::string> hosts_;
  std::vector<std::string> uploads_;
  bool sends_ = false;
  bool read_local_url_ = false;
};

}  // namespace discern::shell
