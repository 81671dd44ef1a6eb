#pragma once

#include <cstdint>

/// Input past these is refused before any memory is set aside for it. docs/cases.md lists them.
namespace tilecheck::reference::limits {

inline constexpr int64_t kElements = int64_t{1} << 28;  // Of one tensor or view.
inline constexpr int64_t kStretchedElements = int64_t{1} << 36;
inline constexpr int64_t kCaseBytes = int64_t{1} << 32;
inline constexpr int64_t kFileBytes = int64_t{1} << 31;
inline constexpr int64_t kTensors = 4096;
inline constexpr int64_t kRank = 16;
inline constexpr int64_t kNesting = 64;
inline constexpr int64_t kLoopTurns = int64_t{1} << 24;  // Multiplied through nested loops.
inline constexpr int64_t kTiles = 65536;
inline constexpr int64_t kThreads = 1024;

}  // namespace tilecheck::reference::limits
