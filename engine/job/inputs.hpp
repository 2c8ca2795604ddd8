#pragma once

#include <cstddef>
#include <set>
#include <vector>

#include "io/read/input.hpp"
#include "job/path_marks.hpp"
#include "plan/graph.hpp"

namespace rasterproc {

/// How a job is opened, besides what its request says.
struct Opening {
  enum class Purpose {
    outline,  ///< No cell will be read.
    run,
    first_run,  ///< As `run`, but the device is still starting, so blocks are decoded meanwhile.
    windows,    ///< Small parts will be read again and again, so decoded blocks are kept.
    measure,    ///< The next measurement is taken of `part`, and not of all its cells.
  };

  Purpose purpose = Purpose::outline;
  /// For an overview: the grid that replaces the job's own, with cells `shrink` times as wide.
  std::optional<Grid> overview{};
  int shrink = 1;
  std::optional<Rect> part{};
  decltype(Opener::open_file) open_file{};  ///< Opens a raster's file, or a job's.
};

/// A job's inputs, open and on the job's grid. Inputs that are bands of one raster share one
/// OpenedInput, and so are decoded together.
class Inputs {
 public:
  /// An input of the job, or one file of a stack.
  struct Entry {
    Input input;
    std::size_t reading = 0;
    std::vector<std::string> files{};  ///< Those of its set, if it is a mosaic.
    bool is_layer = false;             ///< Whether it is one of the files of a stack.
    std::size_t raster = 0;
    std::optional<Date> date{};  ///< That of a group, if it is the mosaic of one.
    /// The number of each band that it reads, if the others of its raster are other groups'.
    std::vector<int> bands{};
    std::set<std::size_t> groups{};  ///< Those that read it. Empty if all do.

    [[nodiscard]] bool serves(std::optional<std::size_t> group) const {
      return !group || groups.empty() || groups.contains(*group);
    }
    /// A file of a stack gives all the steps of its time axis, unless a band is chosen.
    [[nodiscard]] bool takes_all_bands() const {
      return input.band == Input::all_bands ||
             (is_layer && input.band == 1 && !input.band_is_chosen);
    }
  };

  /// Where the cells of an input plane come from.
  struct Plane {
    std::size_t entry = 0;
    std::size_t raster = 0;
    std::size_t band = 0;  ///< Its index among the bands that the source reads.
  };

  /// A file of a set that is left out because it is an output of the job.
  struct OwnOutput {
    std::string path;
    std::string set;
    std::size_t chain = 0;
  };

  /// Opens what the wiring reads.
  Inputs(const Job& job, const Wiring& wiring, JobContext& context, const Opening& opening);
  Inputs(const Inputs&) = delete;
  Inputs& operator=(const Inputs&) = delete;

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const OpenedInput& raster_of(std::size_t plane) const {
    return rasters[planes[plane].raster];
  }

  /// The layers of each reading, which are the planes in their order.
  [[nodiscard]] std::vector<Graph::Input> layers() const;

  /// See Plan::layers.
  [[nodiscard]] std::vector<std::vector<std::string>> layer_names() const;

  mutable PartCache cache;

 private:
  [[nodiscard]] std::vector<Entry> entries_of(const Job& job, const Wiring::Reading& reading,
                                              std::size_t index, bool is_stack);
  void open_entries(const Job& job);
  [[nodiscard]] OpenedInput open_entry(const Entry& entry, const std::vector<BandRequest>& bands,
                                       const Job& job) const;
  /// These are in input_groups.cpp.
  [[nodiscard]] std::optional<Date> date_of(const Plane& plane) const;
  [[nodiscard]] std::span<const Plane> planes_of(std::size_t reading) const;
  [[nodiscard]] std::vector<bool> find_series(const Wiring& wiring) const;
  [[nodiscard]] std::vector<Entry> mosaics_of(const Wiring::Reading& reading, std::size_t index,
                                              Grouping grouping) const;
  void join_within_groups(const Job& job, const Wiring& wiring);
  void assign_groups(Grouping grouping);
  void split_among_groups();

  void order_layers(const Wiring& wiring);
  [[nodiscard]] std::vector<const OpenedInput*> leaders_of_grid(const Wiring& wiring) const;
  [[nodiscard]] Grid chosen_grid(Job job, const std::vector<const OpenedInput*>& leaders,
                                 bool is_chosen);
  void align(const Job& job, const Wiring& wiring, const std::optional<Grid>& overview);

  Opener opener_;
  std::vector<std::string> reading_names_;
  std::vector<bool>
      keeps_order_;  ///< For each reading, whether its layers go by position and not by date.
  std::vector<bool> is_series_;  ///< For each reading, whether the job's groups divide it.
  std::vector<std::size_t> plane_groups_;  ///< For each plane of such a reading.
  Grid grid_;

 public:
  std::vector<Entry> entries;
  std::vector<OpenedInput> rasters;
  std::vector<Plane> planes;
  std::vector<Band> bands;  ///< One for each plane.
  std::vector<OwnOutput> own_outputs;
  std::optional<Rect> web_cells;  ///< For web tiles: see WebGrid::cells.
  std::vector<DateGroup> groups;  ///< In order. There are none without Job::group.
};

}  // namespace rasterproc
