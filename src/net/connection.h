#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

#include "base/deadline.h"

// Internal to src/net.
namespace discern::net {

// A curl handle with the open sockets of its earlier transfers. One thread uses it at a time.
class Connection {
 public:
  // An idle connection that was given back under the same `route`, or a new one.
  static std::unique_ptr<Connection> Take(const std::string& route);
  static void GiveBack(std::unique_ptr<Connection> connection);

  explicit Connection(std::string route);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  [[nodiscard]] CURL* handle() const { return easy_; }
  // Runs the transfer set up on handle(). CURLE_ABORTED_BY_CALLBACK if the deadline expires.
  CURLcode Perform(const Deadline& deadline);

 private:
  std::string route_;
  CURLM* multi_;
  CURL* easy_;
};

}  // namespace discern::net
