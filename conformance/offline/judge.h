#pragma once

#include <memory>

#include "conformance/offline/answer.h"
#include "conformance/runs/run.h"

namespace tilecheck::conformance {

/// Judges answers that were recorded elsewhere, and reports as any other run does. They cannot be
/// shrunk by asking again, so each cell keeps its smallest failing case.
class AnswerJudge {
 public:
  /// `name` stands for the backend in the report.
  AnswerJudge(Settings settings, const std::string& name);

  void judge(const Answer& answer);

  /// Cuts each kept case down to its first wrong element. That is sound only if the elements of a
  /// case were computed separately.
  void isolate_elements();

  /// Gives the exit status.
  int finish();

 private:
  Run run_;
  int64_t answers_ = 0;
  std::map<reference::Cell, std::vector<properties::Observation>> samples_;
};

}  // namespace tilecheck::conformance
