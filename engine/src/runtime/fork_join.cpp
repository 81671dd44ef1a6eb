#include "runtime/fork_join.h"

#include <oneapi/tbb/info.h>

#ifdef TILECHECK_PLAIN_THREADS
#include <future>
#include <thread>
#include <vector>
#else
#include <oneapi/tbb/parallel_for.h>
#endif

#include "float_mode.h"

namespace tilecheck::engine {

int hardware_threads() {
  static const int kThreads = tbb::info::default_concurrency();
  return kThreads;
}

void fork_join(int shares, const std::function<void(int)>& work) {
  const auto in_default_mode = [&](int share) {
    const FloatMode mode;
    work(share);
  };
  if (shares == 1) return in_default_mode(0);
#ifdef TILECHECK_PLAIN_THREADS
  std::vector<std::future<void>> results;
  std::vector<std::jthread> threads;
  for (int share = 0; share < shares; ++share) {
    std::packaged_task<void(int)> task(in_default_mode);
    results.push_back(task.get_future());
    threads.emplace_back(std::move(task), share);
  }
  threads.clear();
  for (auto& result : results) result.get();
#else
  // A share goes to the same thread each time, and so finds its data in that core's cache.
  tbb::parallel_for(0, shares, in_default_mode, tbb::static_partitioner());
#endif
}

}  // namespace tilecheck::engine
