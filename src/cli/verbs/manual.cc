#include "base/strings.h"
#include "base/version.h"
#include "cli/common_options.h"

namespace discern::cli {
namespace {

constexpr std::string_view kOpening = R"(.SH NAME
discern \- small judgments for coding agents
.SH SYNOPSIS
.B discern
.I VERB
.RI [ OPTIONS ]
.SH DESCRIPTION
discern makes the small judgments around a coding agent: what is worth reading,
what can be trusted, and what may run.
Results go to standard output, progress and notices to standard error.
An error gives exit status 2.
.SH OPTIONS
Every verb takes these.
)";

constexpr std::string_view kClosing = R"(.SH FILES
.TP
.I $XDG_CONFIG_HOME/discern/config.jsonc
The configuration, unless
.B DISCERN_CONFIG
names another file.
.SH SEE ALSO
The pages in
.I share/doc/discern
under the prefix of the install.
)";

// One line of roff that prints `text` as it is, so that examples can be copied.
std::string Line(std::string_view text) {
  std::string line = ReplaceAll(text, R"(\)", R"(\e)");
  line = ReplaceAll(line, "-", R"(\-)");
  line = ReplaceAll(line, "'", R"(\(aq)");
  line = ReplaceAll(line, "`", R"(\(ga)");
  return (line.starts_with('.') ? R"(\&)" : "") + line + '\n';
}

std::string Options(const std::vector<Option>& options) {
  std::string roff;
  for (const Option& option : options) {
    const bool numeric = option.takes == Takes::kInteger || option.takes == Takes::kNumber;
    const bool valued = option.name.starts_with('-') && option.takes != Takes::kNothing;
    std::string name = ReplaceAll(option.name, ",", ", ");
    if (valued) name += numeric ? " N" : " TEXT";
    roff += fmt::format(".TP\n.B {}{}", Line(name), Line(option.help));
  }
  return roff;
}

// Prose is refilled; indented lines, which are examples, keep their shape.
std::string Details(std::string_view details) {
  std::string roff = ".PP\n";
  for (const std::string_view line : Split(details, '\n')) {
    if (line.empty()) {
      roff += ".PP\n";
    } else {
      roff += line.starts_with(' ') ? ".EX\n" + Line(line) + ".EE\n" : Line(line);
    }
  }
  return ReplaceAll(roff, ".EE\n.EX\n", "");
}

Result<int> PrintManual(Invocation& invocation) {
  std::string roff = fmt::format(".TH DISCERN 1 \"\" \"discern {}\"\n{}{}.SH VERBS\n", Version(),
                                 kOpening, Options(OptionsOf(Verb{})));
  for (const Verb& verb : Registered<Verb>::All()) {
    roff += fmt::format(".SS discern {}{}{}", Line(verb.name), Line(verb.summary),
                        Options(verb.options));
    if (!verb.details.empty()) roff += Details(verb.details);
  }
  roff += kClosing;
  invocation.Print({{"text", roff}}, roff);
  return 0;
}

const Registered<Verb> kManual({
    .name = "manual",
    .summary = "Print the man page",
    .details = R"(Example:
  discern manual | man -l -)",
    .run = PrintManual,
});

}  // namespace
}  // namespace discern::cli
