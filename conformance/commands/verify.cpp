#include "conformance/commands/commands.h"
#include "conformance/offline/export_folder.h"
#include "conformance/offline/judge.h"
#include "conformance/offline/testfloat.h"
#include "reference/files/files.h"

namespace tilecheck::conformance::commands {

int verify(const Options& options) {
  Options own = options;
  if (own.out.empty()) own.out = kFailuresFolder;
  const std::string& input = options.inputs.front();
  const std::string name = input == "-" ? "standard input" : input;
  AnswerJudge judge(own, name);
  const AnswerSink sink = [&](const Answer& answer) { judge.judge(answer); };
  if (options.testfloat.empty()) {
    read_answers(input, sink);
  } else {
    read_testfloat(options.testfloat, reference::read_file(input == "-" ? "/dev/stdin" : input),
                   name, sink);
    judge.isolate_elements();
  }
  return judge.finish();
}

}  // namespace tilecheck::conformance::commands
