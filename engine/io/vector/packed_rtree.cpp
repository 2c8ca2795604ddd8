// The format of the nodes, and of the three tables that hold them, is described in SQLite's
// rtree.c.

#include "io/vector/packed_rtree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace rasterproc {
namespace {

constexpr std::size_t node_header_bytes = 4;
constexpr std::size_t node_entry_bytes = 24;

void add_big_endian(std::string& bytes, std::unsigned_integral auto number) {
  for (int shift = 8 * sizeof number - 8; shift >= 0; shift -= 8)
    bytes.push_back(static_cast<char>(number >> shift));
}

float float_toward(double value, float direction) {
  constexpr double largest = std::numeric_limits<float>::max();
  const auto near = static_cast<float>(std::clamp(value, -largest, largest));
  return (direction < 0 ? near > value : near < value) ? std::nextafter(near, direction) : near;
}

}  // namespace

PackedRtree::PackedRtree(sqlite::Database& database, std::string table)
    : database_(database),
      table_(std::move(table)),
      node_bytes_(std::stoul(
          database.run("SELECT length(data) FROM " + sqlite::quoted(table_ + "_node")).at(0))),
      capacity_((node_bytes_ - node_header_bytes) / node_entry_bytes) {}

void PackedRtree::add(std::int64_t id, const std::array<double, 4>& box) {
  add_entry(0, {id,
                {float_toward(box[0], -INFINITY), float_toward(box[1], INFINITY),
                 float_toward(box[2], -INFINITY), float_toward(box[3], INFINITY)}});
}

void PackedRtree::add_entry(std::size_t level, const Entry& entry) {
  constexpr std::size_t nodes_in_a_run = 4096;
  if (level == waiting_.size()) waiting_.emplace_back();
  if (waiting_[level].size() == nodes_in_a_run * capacity_) pack(level, false);
  waiting_[level].push_back(entry);
}

void PackedRtree::finish() {
  for (std::size_t level = 0; level < waiting_.size(); ++level)
    pack(level, level + 1 == waiting_.size() && waiting_[level].size() <= capacity_);
}

std::string PackedRtree::node_of(std::span<const Entry> entries, std::size_t depth) const {
  std::string bytes;
  add_big_endian(bytes, static_cast<std::uint16_t>(depth));
  add_big_endian(bytes, static_cast<std::uint16_t>(entries.size()));
  for (const auto& [id, box] : entries) {
    add_big_endian(bytes, static_cast<std::uint64_t>(id));
    for (const float end : box) add_big_endian(bytes, std::bit_cast<std::uint32_t>(end));
  }
  bytes.resize(node_bytes_);
  return bytes;
}

void PackedRtree::pack(std::size_t level, bool is_root) {
  std::vector<Entry> entries = std::exchange(waiting_[level], {});
  const std::int64_t first_id = entries.front().id;
  std::vector<std::int64_t> parents(static_cast<std::size_t>(entries.back().id - first_id + 1));

  const auto sort_along = [](std::span<Entry> some, std::size_t axis) {
    std::ranges::sort(some, {}, [axis](const Entry& each) { return each.box[2 * axis]; });
  };
  const auto slice =
      capacity_ * static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(entries.size()) /
                                                               static_cast<double>(capacity_))));
  sort_along(entries, 0);
  std::vector<Entry> nodes;
  std::vector<std::string> blobs;
  for (std::size_t first = 0; first < entries.size(); first += capacity_) {
    const std::span rest = std::span(entries).subspan(first);
    if (first % slice == 0) sort_along(rest.first(std::min(slice, rest.size())), 1);
    const std::span own = rest.first(std::min(capacity_, rest.size()));
    Entry& node = nodes.emplace_back(Entry{is_root ? 1 : ++last_node_, own[0].box});
    for (const auto& [id, box] : own) {
      parents[static_cast<std::size_t>(id - first_id)] = node.id;
      node.box = {std::min(node.box[0], box[0]), std::max(node.box[1], box[1]),
                  std::min(node.box[2], box[2]), std::max(node.box[3], box[3])};
    }
    blobs.push_back(node_of(own, is_root ? level : 0));
  }

  const std::string of_nodes = sqlite::quoted(table_ + "_node");
  if (is_root) database_.run("DELETE FROM " + of_nodes + " WHERE nodeno = 1");
  database_.insert(of_nodes, 2, nodes.size(), [&](std::size_t i, sqlite::Binder& binder) {
    binder.add(nodes[i].id);
    binder.add_bytes(blobs[i]);
  });
  std::size_t place = 0;
  database_.insert(sqlite::quoted(table_ + (level == 0 ? "_rowid" : "_parent")), 2, entries.size(),
                   [&](std::size_t, sqlite::Binder& binder) {
                     while (parents[place] == 0) ++place;
                     binder.add(first_id + static_cast<std::int64_t>(place));
                     binder.add(parents[place++]);
                   });
  for (std::size_t i = 0; i < nodes.size() && !is_root; ++i) add_entry(level + 1, nodes[i]);
}

}  // namespace rasterproc
