#include "engine/services/fixtures.h"

#include <algorithm>

#include "base/sha1.h"
#include "index/git.h"
#include "secrets/characters.h"
#include "secrets/names.h"

namespace discern::engine {
namespace {

constexpr size_t kLargestGitIndex = 64 * kMiB;

bool IsTestPath(const Path& path) {
  const auto is_test_word = [](const std::string& word) {
    return secrets::IsListed(word, " test tests spec testdata fixture fixtures ");
  };
  // `.env.test` and `config/test.yml` configure a real deployment that is called "test".
  const std::vector<std::string> words = secrets::SplitWords(path.stem().native());
  const bool is_code = secrets::IsListed(
      path.extension().native(), " .py .js .mjs .jsx .ts .tsx .go .rs .rb .java .kt .cs .cc .cpp ");
  return (is_code && std::ranges::any_of(words, is_test_word)) ||
         std::ranges::any_of(path.parent_path(), [&](const Path& folder) {
           const std::vector<std::string> name = secrets::SplitWords(folder.native());
           return name.size() == 1 && is_test_word(name[0]);
         });
}

}  // namespace

bool IsCommittedFixture(const Path& file, std::string_view content) {
  const auto tree = index::WorkTree::Around(file);
  if (!tree) return false;
  const Path path = file.lexically_relative(tree->top());
  if (!IsTestPath(path) || !tree->Tracks(path.native(), index::EntryType::kFile)) return false;
  // Git's index lists the digest of each file that it holds.
  const std::string digest = Sha1(fmt::format("blob {}{}{}", content.size(), '\0', content));
  return ReadFile(tree->top() / ".git/index", kLargestGitIndex).value_or("").contains(digest);
}

}  // namespace discern::engine
