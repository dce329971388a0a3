#include "find/paths.h"

#include <algorithm>

#include "base/strings.h"
#include "index/file_kinds.h"
#include "index/word_set.h"

namespace discern::find {
namespace {

using index::WordSet;

std::string_view FoldersOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

// By the last word of a folder's name, so that `Shop.Tests` and `integration-tests` count.
bool LiesIn(std::string_view path, const WordSet& names) {
  return std::ranges::any_of(Split(FoldersOf(path), '/'), [&](std::string_view folder) {
    const auto words = index::IdentifierParts(folder);
    return names.Has(folder) || (!words.empty() && names.Has(ToLower(words.back())));
  });
}

bool IsTest(std::string_view path) {
  static const WordSet kFolders(
      "test tests testing spec specs testdata testsuite test_suite testutil testutils fixtures "
      "mocks e2e");
  static const WordSet kEndings("test tests spec unittest");
  const std::string_view name = index::FileName(path);
  const auto words = index::IdentifierParts(name.substr(0, name.rfind('.')));
  return LiesIn(path, kFolders) || name.starts_with("test_") || name.starts_with("tests.") ||
         name == "conftest.py" || (words.size() > 1 && kEndings.Has(ToLower(words.back())));
}

bool IsProse(std::string_view path) {
  const std::string_view name = index::FileName(path);
  static const WordSet kNames(
      "README CHANGES CHANGELOG NEWS ChangeLog HISTORY AUTHORS LICENSE COPYING TODO");
  return index::IsProse(path) || kNames.Has(name.substr(0, name.find_first_of(".-_")));
}

bool IsData(std::string_view path) {
  static const WordSet kExtensions(
      "json jsonc jsonl yaml yml toml ini cfg xml csv tsv html htm css scss po pot properties "
      "csproj "
      "sln plist am in log patch diff ipynb");
  const std::string_view name = index::FileName(path);
  static const WordSet kTranslations("locale locales translations");
  return kExtensions.Has(index::Extension(path)) || LiesIn(path, kTranslations) ||
         name.starts_with('.') || (name.ends_with("rc") && !name.contains('.'));
}

// 1 when a word of the query ends in the file's name and folder, less for the name alone.
float Mention(std::string_view path, const Query& query) {
  const std::string_view name = index::FileName(path);
  const ModulePath module(path);
  const std::string dotted = fmt::format("{}.{}", module.parent, module.name);
  const std::string in_folder = fmt::format("{}/{}", index::FileName(FoldersOf(path)), name);
  float mention = 0;
  for (const std::string& word : query.paths) {
    if (word == path || word.ends_with(in_folder)) return 1;
    if (index::FileName(word) == name || (!module.parent.empty() && word.contains(dotted))) {
      mention = query.is_name ? 1 : 0.6F;
    }
  }
  return mention;
}

}  // namespace

ModulePath::ModulePath(std::string_view path)
    : name(index::FileName(path)), folders(FoldersOf(path)) {
  if (!name.starts_with('.')) name = name.substr(0, name.rfind('.'));
  if (!folders.empty() && (name == "index" || name == "__init__" || name == "mod")) {
    name = index::FileName(folders);
    folders = FoldersOf(folders);
  }
  parent = index::FileName(folders);
}

Signals PathSignals(std::string_view path, const Query& query) {
  static const WordSet kExamples("examples samples demo demos bench benches benchmark benchmarks");
  static const WordSet kDocs("doc docs docs_src website");
  static const WordSet kVendored(
      "vendor vendored third_party thirdparty third-party 3rdparty deps dist");
  const std::string_view name = ModulePath(path).name;
  Signals signals;

  signals[Signal::kNamedPath] = query.paths.empty() ? 0 : Mention(path, query);
  const auto mark = [&](Signal signal, bool wanted) {
    // A report's words weigh more in all, and it often quotes a test or a manual at length.
    constexpr float kInReport = 2;
    const bool named = signals[Signal::kNamedPath] == 1;
    signals[signal] = query.is_report ? kInReport : static_cast<float>(!wanted && !named);
  };
  if (LiesIn(path, kVendored)) mark(Signal::kVendored, false);
  if (IsTest(path)) {
    mark(Signal::kTest, query.wants_tests);
    if (query.mentions_tests) signals[Signal::kTest] /= 2;
  } else if (IsProse(path) || LiesIn(path, kDocs)) {
    mark(Signal::kProse, query.wants_prose);
  } else if (LiesIn(path, kExamples) || path.starts_with("example/")) {
    mark(Signal::kExample, query.wants_examples);
  } else if (IsData(path)) {
    mark(Signal::kData, query.wants_data);
  } else if (name == "types" || name == "constants" || path.ends_with(".d.ts") ||
             path.ends_with(".pyi")) {
    mark(Signal::kDeclarations, query.is_name);
  }
  return signals;
}

}  // namespace discern::find
