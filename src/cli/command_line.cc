#include "cli/command_line.h"

#include <CLI/CLI.hpp>

#include "base/strings.h"
#include "base/utf8.h"
#include "base/version.h"
#include "cli/common_options.h"
#include "cli/terminal.h"

namespace discern::cli {
namespace {

std::string Overview() {
  std::string text =
      "discern makes the small judgments around a coding agent: what is worth reading,\n"
      "what can be trusted, and what may run.\n\nUsage: discern VERB [OPTIONS]\n\n";
  for (const Verb& verb : Registered<Verb>::All()) {
    text += fmt::format("  {:<12}{}\n", verb.name, verb.summary);
  }
  return text + "\n`discern VERB --help` gives a verb's options and examples.\n";
}

Result<const Verb*> FindVerb(std::string_view name) {
  if (const Verb* verb = Registered<Verb>::Find(name)) return verb;
  std::vector<std::string_view> names;
  for (const Verb& verb : Registered<Verb>::All()) names.push_back(verb.name);
  const std::string_view nearest = Nearest(name, names);
  return Fail(
      ErrorCode::kInvalid, "no verb `{}`; {}", name,
      nearest.empty() ? "see `discern --help`" : fmt::format("did you mean `{}`?", nearest));
}

CLI::Option* Declare(CLI::App& app, const Option& option) {
  const std::string name(option.name);
  const std::string help(option.help);
  if (option.takes == Takes::kNothing) return app.add_flag(name, help);
  CLI::Option* declared = app.add_option(name, CLI::callback_t(), help)->required(option.required);
  const bool numeric = option.takes == Takes::kInteger || option.takes == Takes::kNumber;
  declared->type_name(numeric ? "N" : "TEXT");
  if (option.takes == Takes::kList || option.takes == Takes::kWords) {
    declared->expected(1, -1)->allow_extra_args(!name.starts_with('-'))->take_all();
  }
  return declared;
}

Result<Json> ValueOf(const Option& option, std::vector<std::string> given) {
  for (std::string& text : given) text = ToValidUtf8(text);
  switch (option.takes) {
    case Takes::kNothing:
      return Json(true);
    case Takes::kList:
      return Json(ToJsonArray(given));
    case Takes::kText:
      return Json(given.back());
    case Takes::kWords:
      return Json(Join(given, " "));
    case Takes::kInteger:
    case Takes::kNumber:
      break;
  }
  const bool whole = option.takes == Takes::kInteger;
  auto number = ParseJson((given.back().starts_with('.') ? "0" : "") + given.back());
  if (number && (whole ? number->is_int64() : number->is_number())) return number;
  return Fail(ErrorCode::kInvalid, "{} takes a {}number, not `{}`", option.name,
              whole ? "whole " : "", given.back());
}

void SetPath(JsonObject& settings, std::string_view path, Json value) {
  const size_t dot = path.find('.');
  Json& slot = settings[path.substr(0, dot)];
  if (dot == std::string_view::npos) {
    slot = std::move(value);
  } else {
    SetPath(slot.is_object() ? slot.get_object() : slot.emplace_object(), path.substr(dot + 1),
            std::move(value));
  }
}

Status ApplyAssignment(JsonObject& settings, std::string_view assignment) {
  constexpr size_t kLongestKey = 200;
  const size_t equals = assignment.find('=');
  if (equals > kLongestKey) {
    return Fail(ErrorCode::kInvalid, "--set takes KEY=VALUE, as in --set gate.maxResults=2");
  }
  const std::string_view value = assignment.substr(equals + 1);
  SetPath(settings, assignment.substr(0, equals), ParseJson(value).value_or(Json(value)));
  return {};
}

Result<CommandLine> ParseOptions(const Verb& verb, int argc, const char* const* argv) {
  const std::vector<Option> options = OptionsOf(verb);

  CLI::App app(std::string(verb.summary), fmt::format("discern {}", verb.name));
  app.footer(std::string(verb.details));
  std::vector<const CLI::Option*> declared;
  declared.reserve(options.size());
  for (const Option& option : options) declared.push_back(Declare(app, option));
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    WriteOut(app.help());
    return CommandLine{};
  } catch (const CLI::ParseError& error) {
    return Fail(ErrorCode::kInvalid, "{}; see `discern {} --help`", error.what(), verb.name);
  }

  CommandLine line{.verb = &verb};
  for (size_t i = 0; i < options.size(); ++i) {
    if (declared[i]->count() == 0) continue;
    DISCERN_ASSIGN(Json value, ValueOf(options[i], declared[i]->results()));
    if (options[i].setting.empty()) {
      line.args[declared[i]->get_single_name()] = std::move(value);
    } else {
      SetPath(line.settings, options[i].setting, std::move(value));
    }
  }
  for (const std::string& assignment : GetStrings(line.args, "set")) {
    DISCERN_TRY(ApplyAssignment(line.settings, assignment));
  }
  line.args.erase("set");
  line.json = line.args.erase("json") > 0;
  line.trace = line.args.erase("trace") > 0;
  return line;
}

}  // namespace

Result<CommandLine> ParseCommandLine(int argc, const char* const* argv) {
  const std::string_view first = argc > 1 ? argv[1] : "help";
  if (first == "--version") {
    WriteOut(fmt::format("discern {}\n", Version()));
    return CommandLine{};
  }
  if (first == "help" || first == "--help" || first == "-h") {
    if (argc > 2) {
      const std::array<const char*, 3> asked = {argv[0], argv[2], "--help"};
      return ParseCommandLine(asked.size(), asked.data());
    }
    WriteOut(Overview());
    return CommandLine{};
  }
  DISCERN_ASSIGN(const Verb* verb, FindVerb(first));
  return ParseOptions(*verb, argc - 1, argv + 1);
}

}  // namespace discern::cli
