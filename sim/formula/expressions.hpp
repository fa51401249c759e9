// Expressions in r and some parameters, kept in a normal form: like terms and like factors are collected, and
// equal expressions are one node. So (sigma / r)^12 is sigma^12 times r^-12, whose first factor is constant.
#pragma once

#include <map>
#include <span>

#include "kernels/formula/program.hpp"
#include "kernels/formula/scaled_number.hpp"

namespace mote {

class Expressions {
 public:
  /// A node comes after all that it is made of.
  using Id = int;
  enum class Kind { distance, parameter, sum, product, call };

  struct Node {
    Kind kind = Kind::sum;
    double number = 0;  ///< A sum's constant term, or a parameter's index.
    Operation function = Operation::r2;
    /// A sum's terms with their factors, a product's factors with their whole powers, or a call's arguments.
    std::vector<std::pair<Id, double>> parts;

    auto operator<=>(const Node&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  /// These throw InputError if the expression grows too large.
  Id distance() { return intern({Kind::distance}); }
  Id parameter(size_t index) { return intern({Kind::parameter, static_cast<double>(index)}); }
  Id number(double value) { return intern({Kind::sum, value}); }
  Id add(Id a, Id b, double factor_of_b = 1);
  Id scale(Id a, double factor) { return add(number(0), a, factor); }
  Id multiply(Id a, Id b);
  /// Multiplies each term of a sum.
  Id distribute(Id sum, Id factor);
  Id power(Id base, Id exponent);
  Id call(Operation function, Id argument);
  Id call(Operation function, Id first, Id second);
  Id product(const std::map<Id, double>& powers);
  /// With respect to r.
  Id derivative(Id id);

  const Node& operator[](Id id) const { return nodes_[id]; }
  bool depends_on_r(Id id) const { return varies_[id]; }
  /// Whether it can be zero over a whole range of r, as step(1 - r) and max(0, 1 - r) are. The other factors
  /// of its product do not count there.
  bool is_mask(Id id) const { return shapes_[id] != Shape::smooth; }
  /// Whether it is also constant between its jumps.
  bool is_stepped(Id id) const { return shapes_[id] == Shape::stepped; }
  /// The value of every node.
  std::vector<ScaledNumber> evaluate(double r, std::span<const double> parameters) const;

 private:
  struct Monomial {
    double factor = 1;
    std::map<Id, double> powers;
  };

  enum class Shape { smooth, clipped, stepped };

  Shape shape_of(const Node& node) const;
  Id intern(const Node& node);
  bool is_number(Id id) const { return nodes_[id].kind == Kind::sum && nodes_[id].parts.empty(); }
  Monomial as_monomial(Id id) const;
  Id whole_power(Id base, double exponent);
  Id derivative_of_call(Id id);

  std::vector<Node> nodes_;
  std::vector<bool> varies_;
  std::vector<Shape> shapes_;
  std::map<Node, Id> known_;
  std::map<Id, Id> derivatives_;
};

}  // namespace mote
