#include "tilecheck/engine/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

namespace tilecheck::engine {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VertexProfile, name, vertices_1d, vertices_2d, pass)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ComputeSetProfile, name, vertices, inserted_casts,
                                   inserted_copies, tiles_used, exchanged_bytes, imbalance)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, compute_sets, bytes_per_tile)

std::string Profile::json() const {
  return nlohmann::json(*this).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string Profile::text() const {
  std::string text;
  for (const ComputeSetProfile& set : compute_sets) {
    text += fmt::format("{}: {} tiles, imbalance {:.2f}, {} bytes exchanged\n", set.name,
                        set.tiles_used, set.imbalance, set.exchanged_bytes);
    for (const VertexProfile& vertex : set.vertices) {
      text += fmt::format("  {}: {} 1D and {} 2D vertices, pass {}\n", vertex.name,
                          vertex.vertices_1d, vertex.vertices_2d, vertex.pass);
    }
    for (const std::string& cast : set.inserted_casts) text += fmt::format("  cast of {}\n", cast);
    for (const std::string& copy : set.inserted_copies) text += fmt::format("  copy of {}\n", copy);
  }
  if (bytes_per_tile.empty()) return text;
  const auto fullest = std::ranges::max_element(bytes_per_tile);
  return text +
         fmt::format("memory: {} bytes on {} tiles, at most {} on tile {}\n",
                     std::accumulate(bytes_per_tile.begin(), bytes_per_tile.end(), int64_t{0}),
                     bytes_per_tile.size(), *fullest, fullest - bytes_per_tile.begin());
}

}  // namespace tilecheck::engine
