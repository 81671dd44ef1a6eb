#pragma once

#include "conformance/commands/options.h"

/// Each gives the exit status, or throws InputError or StartError.
namespace tilecheck::conformance::commands {

inline constexpr const char* kFailuresFolder = "tilecheck-failures";
inline constexpr double kFuzzSeconds = 30;

int fuzz(const Options& options);
int report(const Options& options);
int replay(const Options& options);
int eval(const Options& options);
int sweep(const Options& options);
int probe(const Options& options);
int mutants(const Options& options);
int diff(const Options& options);
int merge(const Options& options);
int compare(const Options& options);
int export_inputs(const Options& options);
int verify(const Options& options);

}  // namespace tilecheck::conformance::commands
