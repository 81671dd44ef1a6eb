// Everything that the engine throws.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

namespace tilecheck::engine {

// A broken rule. The ids are listed in docs/semantics.md and docs/engine.md.
struct Violation {
  std::string rule;
  std::string op;
  std::string operand;
  std::string required;
  std::string found;
};

// what() reads "RULE: OP: OPERAND: required ..., found ...".
class Error : public std::runtime_error {
 public:
  explicit Error(Violation violation);
  const Violation& violation() const { return *violation_; }
  const std::string& rule() const { return violation_->rule; }

 private:
  std::shared_ptr<const Violation> violation_;  // Shared, so that copying cannot throw.
};

// Thrown while a graph or program is built or compiled. The call that throws changes nothing.
class BuildError : public Error {
 public:
  using Error::Error;
};

// A tile is given more bytes than the target allows.
class TileMemoryError : public BuildError {
 public:
  TileMemoryError(Violation violation, int tile);
  int tile() const { return tile_; }

 private:
  int tile_;
};

// Thrown by a run. The steps before the refused one have run, and it has written nothing.
class RunError : public Error {
 public:
  using Error::Error;
};

// A floating-point trap. Unlike after other run errors, the op's output is unspecified.
class Trap : public RunError {
 public:
  Trap(Violation violation, int64_t index);
  // The lowest offending row-major index of the op's output.
  int64_t index() const { return index_; }

 private:
  int64_t index_;
};

}  // namespace tilecheck::engine
