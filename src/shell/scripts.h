#pragma once

#include "shell/invoke.h"
#include "shell/languages.h"

// Code that a command hands to a shell or an interpreter. Each function that returns a value
// returns what is known of the code's output.
namespace discern::shell {

// Warns if code of this origin was downloaded or decoded.
void RefuseUnreadCode(Step& step, Origin origin);

// Records what is not known about `script`. False if nothing of it is.
bool CanFollow(Step& step, const Value& script);

// As `sh -c script arguments...`.
Value RunShell(Step& step, const Value& script, WordSpan arguments, const Input& input);

// A file, or standard input for "-".
Value RunFile(Step& step, const Value& file, Language language, WordSpan arguments,
              const Input& input);

// As `python -m module arguments...`.
Value RunModule(Step& step, const Value& module, WordSpan arguments, const Input& input);

// Looks for the hazards of a command whose program is not in the catalog: it may be a wrapper, or
// `rm` under a name that is not yet known.
void GuessAtUnlisted(Step& step, WordSpan words, const Input& input);

// A command for a container or another machine. It is searched for hazards, but is never routine.
void RunElsewhere(Step& step, WordSpan words, const Input& input);

}  // namespace discern::shell
