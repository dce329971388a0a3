#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "engine/call.h"
#include "secrets/scrubber.h"

namespace discern::engine {

struct Sighting {
  std::string_view value;
  std::string_view kind;
  Path file;
};

// Where a project's secrets lie, so that a new process can read them again. The store gets a
// secret's id and the path of a file, never the value. All of this is best effort: without the
// store, a value that cannot be found is refused rather than guessed. For one call, on one thread.
class Sightings {
 public:
  Sightings(const Call& call, secrets::Scrubber scrubber);

  // Teaches the scrubber the secrets of this process's variables, of the project's `.env` files,
  // and, once in a process, of every file on record.
  void LearnSurroundings();
  // Teaches it the secret with this id, if a file on record or one of `files` still holds it.
  void Recover(std::string_view id, std::string_view kind, std::span<const Path> files);

  void Record(std::span<const Sighting> sightings);
  [[nodiscard]] bool IsOnRecord(std::string_view value, const Path& file) const;

  // The content of a regular file of modest size, else nothing. Each file is read once.
  const std::string& Content(const Path& file);

 private:
  using KindById = std::map<std::string, std::string>;

  void LearnFromText(std::string_view text, std::string_view name = {});
  void LearnWanted(const Path& file, KindById wanted);
  void LearnRecorded();

  const Call& call_;
  secrets::Scrubber scrubber_;
  secrets::Scrubbed project_;
  std::map<Path, std::string> contents_;
};

}  // namespace discern::engine
