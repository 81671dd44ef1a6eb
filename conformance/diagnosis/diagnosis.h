#pragma once

#include <optional>
#include <string>
#include <vector>

#include "conformance/diagnosis/position.h"
#include "reference/contracts/contract.h"

namespace tilecheck::conformance {

struct OtherPath {
  SecondPath where;
  std::optional<reference::Model> model;  // None where results that are left open differ.
};

/// What a backend does in some of a cell's forms.
struct Account {
  reference::Traits when;  // Empty: in all.
  reference::Model model;
  std::vector<OtherPath> other_paths;

  /// Those of all its paths.
  std::vector<reference::Model> models() const;
  bool is_exact() const { return models() == std::vector{reference::Model{}}; }
};

struct Diagnosis {
  reference::Cell cell;
  /// Whether the accounts explain every result. If not, they are those that fresh contiguous
  /// inputs bore out, and may be none.
  bool explained = false;
  std::vector<Account> accounts;
  int64_t fresh_results = 0;

  bool is_exact() const;
  std::string sentence() const;
  Departures departures() const;
  /// A contract's clauses that allow just the accounts. Exact accounts need none.
  std::vector<reference::Clause> clauses() const;
  /// The accounts as `Contract::excuses`, in which another path's model holds only on that path.
  std::vector<reference::Clause> excuses() const;
};

/// The `when` of a clause that matches just this cell's types.
std::map<std::string, std::vector<std::string>> conditions_of(const reference::Cell& cell);

}  // namespace tilecheck::conformance
