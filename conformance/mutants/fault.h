#pragma once

#include <functional>
#include <string>
#include <vector>

#include "conformance/report/record.h"
#include "reference/contracts/model.h"
#include "reference/programs/interpreter.h"

namespace tilecheck::conformance {

/// A case of one op, and the right outcome for a planted fault to spoil.
class Scene {
 public:
  Scene(const reference::Case& program, const reference::Call& call,
        std::vector<reference::Array> memory);

  const reference::Case& program() const { return case_; }
  const reference::Call& call() const { return call_; }
  const reference::Step& step() const { return call_.step; }
  const reference::Array& input(std::string_view name) const { return call_.input(name); }
  reference::Placement placement(std::string_view name) const {
    return reference::Placement::of(step().view(name), case_.tensors);
  }
  const reference::Tensor& tensor(std::string_view name) const {
    return case_.tensors[step().view(name).tensor];
  }
  int64_t size() const { return out_.size(); }
  reference::Array& out() { return out_; }
  std::vector<reference::Array>& memory() { return memory_; }

  /// Works out the elements from `begin` on again, under another model, as `model_of` reads it,
  /// where `chosen` says so.
  void redo(std::string_view model, int64_t begin = 0,
            const std::function<bool(int64_t)>& chosen = {});
  /// Works out the output again, from an altered call.
  void redo_with(const std::function<void(reference::Call&)>& alter);
  /// Sets the elements for which `spoilt` gives a code.
  void replace(
      const std::function<std::optional<reference::Bits>(int64_t i, const reference::Real& x)>&
          spoilt);
  /// Leaves a range of the output as it was before the op.
  void skip(int64_t begin, int64_t end);

  /// All tensors, with the output as it now is.
  std::vector<reference::Array> finish() &&;

 private:
  const reference::Case& case_;
  const reference::Call& call_;
  std::vector<reference::Array> memory_;
  reference::Array out_;
};

/// A kernel's fault, as narrow as those reported in real ones.
struct Fault {
  std::string name;
  std::string cell;  // As in "cast f32 f16"; a prefix stands for several.
  /// The fewest elements that show it, in the op's output or, for a reduction, its input.
  int64_t smallest = 1;
  std::function<void(Scene&)> spoil;

  bool reaches(const reference::Cell& other) const {
    return (other.text() + " ").starts_with(cell + " ");
  }
};

/// Spoils by working the whole output out under another model.
std::function<void(Scene&)> under(std::string_view model);

std::vector<Fault> rounding_faults();
std::vector<Fault> arithmetic_faults();
std::vector<Fault> layout_faults();

/// The whole catalogue.
const std::vector<Fault>& all_faults();

/// Throws InputError.
const Fault& fault_named(std::string_view name);

/// A healthy backend with one fault planted in it. Both must outlive this.
class Mutant : public properties::Backend {
 public:
  Mutant(properties::Backend& healthy, const Fault& fault);

  const properties::Description& description() const override { return description_; }
  properties::Outcome run(const reference::Case& program) override;

 private:
  properties::Backend& healthy_;
  const Fault& fault_;
  properties::Description description_;
};

/// A mutant that owns its healthy backend.
std::unique_ptr<properties::Backend> make_mutant(std::unique_ptr<properties::Backend> healthy,
                                                 const Fault& fault);

}  // namespace tilecheck::conformance
