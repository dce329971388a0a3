#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "store/database.h"

namespace discern::store {

// A whole text that was cut before an agent saw it.
template <typename Text>
struct BasicOriginal {
  Text source;  // A URL, a path or a tool call: what an expired id names.
  Text title;
  Text published;
  Text text;
  Text details;  // Whatever else the feature that put it needs back, such as JSON.
};
using Original = BasicOriginal<Scrubbed>;
using RecalledOriginal = BasicOriginal<std::string>;

// The texts that `recall` brings back. Safe to use from several threads and processes.
class Originals {
 public:
  struct Limits {
    // The least recently used go first. Neither limit touches what a live conversation points to.
    int64_t max_bytes = int64_t{256} << 20U;  // Compressed.
    std::chrono::milliseconds max_age = std::chrono::days(30);
    // A conversation that was never released counts as live until it has been idle for this long.
    std::chrono::milliseconds conversation_idle = std::chrono::days(180);
  };

  explicit Originals(Database& state) : state_(state) {}
  Originals(Database& state, Limits limits) : state_(state), limits_(limits) {}

  // Twelve hexadecimal digits that depend only on source and text, so a reply can cite an id
  // before it is put, and the same input gives the same reply.
  static Scrubbed IdOf(const Original& original);

  // Keeps all or none. They stay while `conversation`, if not empty, lives.
  Status Put(std::span<const Original> originals, std::string_view conversation = {});
  // Fails with kNotFound; for an id that has expired, the message names its source.
  Result<RecalledOriginal> Get(std::string_view id);

  // Says that a conversation is still in use, or that it was deleted.
  Status Touch(std::string_view conversation);
  Status Release(std::string_view conversation);

  // Applies the limits. Put does so by itself, now and then.
  Status Prune();

 private:
  Result<int64_t> Insert(const Original& original, const Scrubbed& id, int64_t now);

  Database& state_;
  Limits limits_;
};

}  // namespace discern::store
