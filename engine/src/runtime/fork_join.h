// The engine's only use of threads.
#pragma once

#include <functional>

namespace tilecheck::engine {

int hardware_threads();

// Calls work(0) to work(shares - 1), on up to that many threads, each in the default
// floating-point mode. Returns when all have, throwing what any of them threw.
void fork_join(int shares, const std::function<void(int)>& work);

}  // namespace tilecheck::engine
