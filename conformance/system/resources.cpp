#include "conformance/system/resources.h"

namespace tilecheck::conformance {

namespace fs = std::filesystem;

fs::path program_path() { return fs::read_symlink("/proc/self/exe"); }

fs::path data_folder() {
  const fs::path folder = program_path().parent_path();
  const fs::path in_build_tree = folder / "share/tilecheck";
  return fs::exists(in_build_tree) ? in_build_tree : folder.parent_path() / "share/tilecheck";
}

}  // namespace tilecheck::conformance
