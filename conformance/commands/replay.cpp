#include <variant>

#include "conformance/commands/commands.h"
#include "conformance/runs/case_files.h"
#include "conformance/runs/run.h"
#include "reference/errors.h"

namespace tilecheck::conformance::commands {

int replay(const Options& options) {
  // Files are read again when their turn comes, so that many large ones need not fit in memory.
  std::vector<std::variant<Recipe, std::filesystem::path>> items;
  for (const std::string& input : options.inputs) {
    const bool exists = std::filesystem::exists(input);
    if (!exists && Recipe::looks_like(input)) {
      items.emplace_back(Recipe::parse(input));
    } else if (!exists && input.find_first_not_of("0123456789") == std::string::npos) {
      throw InputError(input, "a failure's seed, which starts with g and a colon-separated op",
                       "the seed of a whole run; give that to fuzz --seed");
    } else {
      for (const auto& file : case_files_in(input)) {
        load_trial(file);
        items.emplace_back(file);
      }
    }
  }

  Options own = options;
  if (items.size() == 1 && own.jobs == 0) own.jobs = 1;
  Run run(own, "replay");
  catch_interrupts();
  for (const auto& item : items) {
    // A seed stands for a case within the backend's limits.
    if (const auto* recipe = std::get_if<Recipe>(&item)) run.testbed().support_in(recipe->cell);
  }
  run.check(
      [&](int64_t i) {
        if (const auto* recipe = std::get_if<Recipe>(&items[i]))
          return run.testbed().trial_of(*recipe);
        Trial trial = load_trial(std::get<std::filesystem::path>(items[i]));
        trial.program = run.testbed().restricted(std::move(trial.program));
        return trial;
      },
      std::ssize(items));
  return run.finish();
}

}  // namespace tilecheck::conformance::commands
