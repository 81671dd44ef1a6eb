#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reference/contracts/model.h"
#include "reference/files/json.h"
#include "reference/programs/call.h"

namespace tilecheck::reference {

inline constexpr int kContractFormat = 1;

/// What a clause can be conditioned on: per parameter of the op, a tensor's type, `constant`,
/// `absent`, a choice, or `true` or `false`.
using Traits = std::map<std::string, std::string, std::less<>>;
Traits traits_of(const Call& call);

/// `tensor` for any type, which a clause may say instead; other traits as they are.
std::string coarse_trait(const std::string& trait);

/// For some policies, the values allowed. It stands for every combination of them.
using Choices = std::vector<std::pair<std::string, std::vector<size_t>>>;

/// The choices that stand for this model of the op alone.
Choices choices_of(const Model& model, Op op);

/// Some op's policy of that name. Policies that share a name have the same values. Throws
/// InputError.
const Policy& policy_named(std::string_view name);

/// The end of a contiguous call that a kernel takes by another path. By default there is none.
struct Tail {
  int64_t width = 0;  // If not 0, the last (length mod width) elements.
  int64_t last = 0;   // If not 0, that many last elements.

  bool operator==(const Tail&) const = default;
};

/// Changes the terms of the calls that it matches; see docs/contracts.md.
struct Clause {
  std::string note;
  std::vector<Op> ops;  // Empty: all.
  std::map<std::string, std::vector<std::string>> when;
  std::vector<Choices> allow;  // Replaces the models so far, unless empty.
  Choices vary;                // Then sets these policies in each of them.
  std::optional<int64_t> ulps;
  std::optional<bool> layout_independent;
  std::optional<Tail> tail;  // For an excuse: in contiguous calls it holds only there.

  bool operator==(const Clause&) const = default;
};

/// What a contract asks of one call.
struct Terms {
  std::vector<Model> models{Model{}};
  int64_t ulps = 0;
  bool layout_independent = true;
  std::vector<Model> excused;  // Their results are let pass too.
  /// If some of those belong to other paths than the body: the rest, and the tail of such a path.
  std::vector<Model> excused_in_body;
  std::optional<Tail> tail;

  bool is_exact() const { return ulps == 0 && excused.empty() && models == std::vector{Model{}}; }
};

struct Contract {
  std::string name = "exact";
  std::string note;
  std::vector<Clause> clauses;  // Those of what it extends come first.

  /// Causes already found, whose results are set aside to see what else is wrong. No file has them.
  std::vector<Clause> excuses;

  bool is_exact() const { return clauses.empty() && excuses.empty(); }
  Terms terms_for(const Call& call) const;
};

std::vector<std::string_view> preset_names();

/// A preset by name, or else a file. Throws InputError.
Contract load_contract(const std::string& name_or_path, const std::filesystem::path& folder = {});

Contract read_contract(const Field& document, const std::filesystem::path& folder = {});

/// A self-contained contract file, with one line for each clause.
std::string contract_text(const Contract& contract);

}  // namespace tilecheck::reference
