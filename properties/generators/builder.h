#pragma once

#include <optional>
#include <string>
#include <vector>

#include "properties/campaign/coverage.h"
#include "properties/generators/values.h"
#include "properties/support/support.h"

namespace tilecheck::properties {

/// The operands that have a case's layout. Kernels pick a path from all of theirs together.
enum class Featured : uint8_t { output, inputs, all, some };

/// What a visit to a cell is to cover. The rest is drawn.
struct Plan {
  CellSupport support;
  uint64_t turn = 0;  // Steps through the op's forms.
  Layout layout = Layout::contiguous;
  Texture texture = Texture::hard;
  int64_t count = 1;  // About how many elements, if no shape is given.
  std::optional<reference::Shape> shape;
  reference::Shape stretched;  // If not empty, the shape is the core of this one.
  bool directed = false;       // Without views; and of rank 1, if the op and the limits allow.
  bool sample = false;         // Scalars and scales have the plainest types and values.
  bool sized = false;          // It is there for its size, so no result may be left open.
  bool long_fill = false;      // An op that counts should get past 2^24.
  bool first_visit = false;
  bool may_be_refused = false;
  bool chained = false;  // Steps share a shape, and use each other's tensors.
  std::optional<Featured> featured;
};

/// What an op's generator builds its step from. Make the output before the inputs, which may
/// then overlap it.
class Builder {
 public:
  Builder(Draw& draw, const Plan& plan) : draw_(draw), plan_(plan) {}

  Draw& draw() { return draw_; }
  const Plan& plan() const { return plan_; }
  bool has(std::string_view feature) const { return plan_.support.features.contains(feature); }
  bool needs(std::string_view feature) const { return plan_.support.needed.contains(feature); }
  /// Whether this case is to use a feature that is either on or off.
  bool uses(std::string_view feature) {
    return has(feature) && (needs(feature) || cycle(std::vector{false, true}));
  }
  reference::Case& result() { return case_; }

  /// The option whose turn it is. Successive visits go through all combinations of the options
  /// that one step asks for.
  template <typename T>
  T cycle(const std::vector<T>& options) {
    const uint64_t place = plan_.turn / period_ + plan_.turn % period_;
    period_ *= options.size();
    return plan_.chained ? draw_.pick(options) : options[place % options.size()];
  }

  /// The type, with a scale if it can have one.
  reference::Encoding encoding(reference::Type type);
  reference::Shape shape(int64_t min_rank = 0);
  /// What that shape will be stretched to, or else itself.
  const reference::Shape& full_shape() const {
    return plan_.stretched.empty() ? *shape_ : plan_.stretched;
  }
  /// Values of the plan's texture, hard to store in `target`.
  reference::Array values(reference::Encoding source, const reference::Shape& shape,
                          reference::Encoding target);

  /// Whether a sum should have terms that add up exactly in every order.
  bool wants_countable_terms() {
    return plan_.sized || plan_.texture == Texture::countable ||
           (!plan_.directed && draw_.one_in(2));
  }

  reference::View output(const std::string& name, const reference::Array& initial);
  reference::View output(const std::string& name, reference::Encoding encoding,
                         const reference::Shape& shape);
  /// A second or later result, in a tensor of its own.
  reference::View later_output(const std::string& name, const reference::Array& initial) {
    return place(name, initial, true);
  }
  reference::View input(const std::string& name, const reference::Array& values);
  /// The input of an element-wise op, which may be given a smaller shape that broadcasts.
  reference::View broadcast_input(const std::string& name, const reference::Array& values);
  /// A one-element tensor of the type, near the value.
  reference::View scalar_tensor(const std::string& name, reference::Type type,
                                const reference::Real& value);

  /// Lets later steps use a tensor.
  void offer(const reference::View& view) { offered_.push_back(view); }

  /// Gives a parameter that is a choice the value whose turn it is.
  void choose(reference::Step& step, std::string_view name);
  /// `scale` is what the tolerance will judge.
  void choose_tolerance(reference::Step& step, const reference::Real& scale);

  /// Solves an operand backwards from the results, if the texture is a hard one.
  void aim(reference::Array& operand, const Relation& relation, reference::Encoding out);

 private:
  reference::Encoding now_and_then_another(reference::Encoding target);
  bool is_featured(bool written);
  std::optional<reference::View> existing(const std::vector<reference::View>& views,
                                          reference::Encoding encoding,
                                          const reference::Shape& shape);
  reference::View place(const std::string& name, const reference::Array& values, bool written);
  std::optional<reference::View> regular_view(const std::string& name,
                                              const reference::Array& values);
  std::optional<reference::View> view_of_an_input(const reference::Array& like);
  reference::View overlappable(const std::string& name, const reference::Array& initial);

  Draw& draw_;
  Plan plan_;
  reference::Case case_;
  uint64_t period_ = 1;
  std::optional<reference::Shape> shape_;
  std::map<reference::Type, reference::Encoding> encodings_;
  std::optional<bool> channels_last_;
  std::vector<reference::View> aliases_;  // Views that overlap the output.
  std::vector<reference::View> element_inputs_;
  std::vector<reference::View> offered_;
};

}  // namespace tilecheck::properties
