#pragma once

#include <vector>

#include "kernels/orbits/thread_group.hpp"

namespace mote {

/// This is the base of a thread group of one thread. A subclass adds the masses and the forces.
class SingleThread {
 public:
  using Coordinates = std::vector<double>;

  explicit SingleThread(size_t bodies) : bodies_(bodies) {}

  size_t size() const { return bodies_; }
  size_t owned() const { return bodies_; }
  static size_t body_at(size_t local) { return local; }
  Coordinates zeros() const { return Coordinates(3 * bodies_); }

  static auto share(const Coordinates& values, int /*slot*/ = 0) {
    return [&values](size_t body) { return vector_in(values, body); };
  }
  static void set(Coordinates& values, size_t body, Vec3d value) { set_vector(values, body, value); }
  static double largest(double value) { return value; }
  static bool any(bool holds) { return holds; }

 private:
  size_t bodies_;
};

}  // namespace mote
