#include "io/read/file_set.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>

#include "core/location.hpp"
#include "core/parse.hpp"
#include "core/pixel_type.hpp"
#include "core/threads.hpp"
#include "io/gdal/antimeridian.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/dataset_files.hpp"
#include "io/gdal/gdal.hpp"
#include "io/gdal/lookups.hpp"
#include "io/gdal/projection.hpp"
#include "io/gdal/suggested_grid.hpp"
#include "io/gdal/transformer.hpp"
#include "io/mosaic/warped_source.hpp"
#include "io/read/reading_plan.hpp"

namespace rasterproc {
namespace {

std::string stamp_of_member(const std::string& path) {
  const ReadSettings settings;
  return Location(path).is_remote()
             ? ""
             : DatasetFiles({path}, true).change_stamp(false, settings_in_aux);
}

bool overlap_at_all(const Rect& a, const Rect& b) { return !intersection(a, b).empty(); }

}  // namespace

int Opener::threads_for(const std::string& path) const {
  if (is_option_on("RASTERPROC_OPEN_ON_ONE_THREAD")) return 1;  // see apps/gdal/driver.cpp
  return Location(path).is_remote() ? requests_in_flight : threads;
}

FileSet::FileSet(std::string name, const std::vector<std::string>& paths, FileRequest request,
                 const Opener& opener)
    : name_(std::move(name)), request_(std::move(request)), opener_(opener), demand_{paths.size()} {
  request_.is_one_of_many = true;
  for (const std::string& path : paths) members_.push_back({path});
  std::mutex mutex;
  describe(0, mutex);
  for_each_on_threads(paths.size() - 1, opener.threads_for(paths[0]),
                      [&](std::size_t i) { describe(i + 1, mutex); });
  request_.detail = FileRequest::Detail::cells;
  gather_longitudes();
  find_runs();

  raster_.grid.transform = members_[0].transform;
  const Grid first = raster_.grid;
  const Rect all = cells_under_all(*first.transform, lattices_in(first.crs));
  raster_.grid = cropped(first, all);
  raster_.grid.rpc.clear();
  Bytes covered;
  for (const Member& member : members_) covered += Bytes(1) * member.size.area();
  for (Band& band : raster_.bands)
    band.has_mask = band.has_mask || covered < Bytes(1) * all.width * all.height;
}

void FileSet::describe(std::size_t index, std::mutex& mutex) {
  opener_.context.check_stop();
  Member& member = members_[index];
  member.stamp = stamp_of_member(member.path);
  const std::unique_ptr<BlockSource> source = opener_.open_file(member.path, request_);
  const Raster& raster = source->raster();
  if (!raster.grid.transform)
    fail(ErrorKind::input,
         "{} has no geotransform, so it has no place in the mosaic of {}; choose the files with a "
         "pattern or a list",
         member.path, name_);
  member.size = raster.grid.size;
  member.transform = *raster.grid.transform;
  member.version = source->remote_version();
  member.is_output = raster.is_output;

  const std::scoped_lock lock(mutex);
  if (index == 0) raster_ = raster;
  merge_bands(raster.bands, member.path);
  member.crs = static_cast<std::size_t>(
      std::ranges::find(systems_, raster.grid.crs.wkt, &Crs::wkt) - systems_.begin());
  if (member.crs == systems_.size()) systems_.push_back(raster.grid.crs);
  const PartCache::Demand own = demand_of(raster, source->codec_bytes());
  demand_.codec_bytes = std::max(demand_.codec_bytes, own.codec_bytes);
  demand_.block_bytes = std::max(demand_.block_bytes, own.block_bytes);
  demand_.decoded_bytes = (Bytes(demand_.decoded_bytes) + Bytes(own.decoded_bytes)).count();
}

/// Widens the mosaic's bands, so that they describe another file's cells too.
void FileSet::merge_bands(const std::vector<Band>& more, const std::string& path) {
  const std::string& first = members_[0].path;
  if (more.size() != raster_.bands.size()) {
    fail(ErrorKind::input,
         "{} has {} bands and {} has {}, so they make no mosaic of all bands; choose one with "
         "`--band`",
         first, raster_.bands.size(), path, more.size());
  }
  needs_doubles_ = needs_doubles_ || real_bands(more)[0].type == PixelType::float64;
  auto other = more.begin();
  for (Band& band : raster_.bands) {
    const std::optional<double> ours = metres_per_unit(band.unit);
    const std::optional<double> theirs = metres_per_unit(other->unit);
    if (ours && theirs && std::abs(*ours / *theirs - 1) > 1e-3)
      fail(ErrorKind::input,
           "{} is in '{}' and {} in '{}', so they make no mosaic; convert one of them first", first,
           band.unit, path, other->unit);
    if (band.type != other->type || band.scale != other->scale || band.offset != other->offset) {
      const bool fit = fits_float(band.type) && fits_float(other->type);
      band = {.type = fit ? PixelType::float32 : PixelType::float64,
              .has_mask = true,
              .unit = band.unit,
              .description = band.description};
    }
    if (other->has_mask || nodata_text(band.nodata) != nodata_text(other->nodata)) {
      band.nodata.reset();
      band.has_mask = true;
    }
    ++other;
  }
}

Grid FileSet::grid_of(std::size_t index) const {
  const Member& member = members_[index];
  return {member.size, member.transform, systems_[member.crs]};
}

/// Moves the files on one side of the antimeridian by a turn, to lie beside those on the other.
void FileSet::gather_longitudes() {
  std::vector<Member*> in_degrees;
  std::vector<XSpan> spans;
  for (Member& member : members_) {
    if (!systems_[member.crs].ellipsoid) continue;
    in_degrees.push_back(&member);
    spans.push_back(x_span_of({member.size, member.transform}));
  }
  if (in_degrees.empty()) return;
  const std::vector<double> shifts = shifts_to_gather(spans, systems_[in_degrees[0]->crs]);
  for (std::size_t i = 0; i < shifts.size(); ++i) in_degrees[i]->transform[0] += shifts[i];
}

std::vector<Grid> FileSet::lattices_in(const Crs& crs) const {
  std::vector<Grid> grids;
  std::vector<XSpan> spans;
  bool is_reprojected = false;
  for (const Run& run : runs_) {
    grids.push_back(grid_in(crs, run.grid, members_[run.first].path));
    spans.push_back(x_span_of(grids.back()));
    is_reprojected = is_reprojected || grids.back().transform != run.grid.transform;
  }
  if (!is_reprojected) return grids;
  const std::vector<double> shifts = shifts_to_gather(spans, crs);
  for (std::size_t i = 0; i < grids.size(); ++i) grids[i].transform.value()[0] += shifts[i];
  return grids;
}

/// The cells of `grid` that cover `own`, on whichever side of the antimeridian the grid has them.
Rect FileSet::cells_on(const Grid& grid, const Grid& own, const std::string& name) {
  Grid there = grid_in(grid.crs, own, name);
  if (grid.crs.ellipsoid || there.transform != own.transform)
    there.transform.value()[0] += shift_toward(x_span_of(there), x_span_of(grid), grid.crs);
  const Rect cells = cells_under(grid.transform.value(), there);
  if (there.transform == own.transform || (cells.x >= 0 && cells.right() <= grid.size.width))
    return cells;
  // What runs on past the seam of a map of the whole world comes in at its other side.
  there.transform.value()[0] += (cells.x < 0 ? 1 : -1) * turn_along_x(grid.crs).value_or(0);
  const Rect turned = cells_under(grid.transform.value(), there);
  return overlap_at_all(turned, whole(grid.size)) ? enclosing(cells, turned) : cells;
}

void FileSet::find_runs() {
  std::map<std::pair<std::size_t, std::size_t>, bool> agreements;  // comparing CRSs is slow
  for (std::size_t first = 0; first < members_.size(); first = runs_.back().end) {
    const Grid lattice = grid_of(first);
    Rect all = whole(lattice.size);
    std::size_t end = first + 1;
    for (; end < members_.size(); ++end) {
      const auto [agreement, is_new] =
          agreements.try_emplace({members_[first].crs, members_[end].crs});
      if (is_new) agreement->second = crs_agree(lattice.crs, systems_[members_[end].crs]);
      const std::optional<Rect> cells =
          place_on(lattice, {members_[end].size, members_[end].transform});
      if (!agreement->second || !cells) break;
      all = enclosing(all, *cells);
    }
    runs_.push_back({first, end, cropped(lattice, all)});
  }
}

void FileSet::check_one_lattice() const {
  if (is_on_one_lattice()) return;
  const Grid first = grid_of(0);
  const Grid other = grid_of(runs_[1].first);
  const GeoTransform& a = *first.transform;
  const GeoTransform& b = *other.transform;
  std::string how = "their cells are shifted against each other";
  if (std::abs(a[1] / b[1] - 1) > 1e-9 || std::abs(a[5] / b[5] - 1) > 1e-9)
    how = fmt::format("their cells are {} x {} and {} x {}", a[1], a[5], b[1], b[5]);
  if (!crs_agree(first.crs, other.crs)) how = "their CRSs are " + contrast(first.crs, other.crs);
  fail(ErrorKind::input,
       "{} and {} are not on one lattice: {}; to bring all to the first one's, give `--resampling "
       "bilinear`, or nearest for classes; or choose a grid with `--resolution` or `--dst-crs`",
       members_[0].path, members_[runs_[1].first].path, how);
}

std::optional<std::pair<std::string, std::string>> FileSet::twins() const {
  std::map<Position, std::vector<std::size_t>> by_corner;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const GeoTransform& t = members_[i].transform;
    // Corners often lie on whole or half cells, so they are rounded at another fraction.
    const auto in_cells = [&](double at) { return std::floor(at / std::hypot(t[1], t[4]) + 0.37); };
    std::vector<std::size_t>& earlier = by_corner[{in_cells(t[0]), in_cells(t[3])}];
    for (const std::size_t other : earlier) {
      if (!difference(grid_of(other), grid_of(i)) &&
          crs_agree(systems_[members_[other].crs], systems_[members_[i].crs]))
        return std::pair(members_[other].path, members_[i].path);
    }
    earlier.push_back(i);
  }
  return std::nullopt;
}

std::shared_ptr<BlockSource> FileSet::reopen(std::size_t index) const {
  const Member& member = members_[index];
  std::shared_ptr<BlockSource> source = opener_.open_file(member.path, request_);
  if (source->raster().grid.size != member.size ||
      source->raster().bands.size() != raster_.bands.size() ||
      source->remote_version() != member.version)
    throw InputChanged(member.path);
  return source;
}

MosaicPlan FileSet::empty_plan(const Grid& grid) const {
  const Band real{needs_doubles_ ? PixelType::float64 : PixelType::float32};
  return {.raster = {grid, {raster_.bands.size(), real}, warped_block},
          .open = [this](std::size_t index) { return reopen(index); },
          .key_of = [this](std::size_t index) { return first_key_ + index; }};
}

void FileSet::place(std::span<const std::size_t> files, MosaicPlan& plan) const {
  for (const std::size_t i : files)
    add_placements(
        i, cells_under(*plan.raster.grid.transform, {members_[i].size, members_[i].transform}),
        plan);
}

void FileSet::align_blocks(MosaicPlan& plan) const {
  std::vector<Point> corners;
  for (const MosaicPlan::Placement& placement : plan.placements)
    corners.push_back(placement.corner);
  ReadingPlan reading{.block = warped_block};
  align_with_parts(plan.raster.grid.size, corners, members_[0].size, raster_.block,
                   least_block_cells(raster_.bands.size()), reading);
  plan.raster.block = reading.block;
  plan.raster.part = reading.part;
}

MosaicPlan FileSet::plan_of(std::span<const std::size_t> files, const NewKey& new_key) const {
  PartCache& cache = opener_.cache;
  MosaicPlan plan = empty_plan(on_grid_.grid);
  std::vector<std::pair<PartCache::Open, PartCache::Key>> warped;
  while (!files.empty()) {
    const Run& run = run_of(files[0]);
    const auto end =
        std::ranges::find_if(files, [&](std::size_t i) { return i < run.first || i >= run.end; });
    const std::span<const std::size_t> together(files.begin(), end);
    files = files.subspan(together.size());
    if (!run.warped_cells) {
      place(together, plan);
      continue;
    }
    MosaicPlan own = empty_plan(run.grid);
    place(together, own);
    align_blocks(own);
    const std::shared_ptr<BlockSource> joined = mosaic_source(std::move(own), cache);
    const auto alone = [&]() -> PartCache::Open {
      return [this, joined, key = new_key(joined->raster())] {
        return warped_source(joined, on_grid_.grid, resampling_, name_, opener_.cache, key);
      };
    };
    plan.placements.push_back({members_.size() + warped.size(), *run.warped_cells, {}});
    warped.emplace_back(is_on_one_lattice() ? alone()
                                            : joined_warp(joined, on_grid_.grid, resampling_, name_,
                                                          cache, new_key),
                        cache.spare_key());
  }
  plan.open = [this, warped](std::size_t index) {
    return index < members_.size() ? reopen(index) : warped[index - members_.size()].first();
  };
  plan.key_of = [this, warped](std::size_t index) {
    return index < members_.size() ? first_key_ + index : warped[index - members_.size()].second;
  };
  return plan;
}

const FileSet::Run& FileSet::run_of(std::size_t file) const {
  return *std::ranges::upper_bound(runs_, file, {}, &Run::end);
}

std::unique_ptr<BlockSource> FileSet::source_on(const Grid& grid, Resampling resampling) {
  on_grid_ = empty_plan(grid).raster;
  resampling_ = resampling;
  bool is_warped = false;
  for (Run& run : runs_) {
    const bool is_on_lattice = crs_agree(run.grid.crs, grid.crs) && place_on(grid, run.grid);
    for (std::size_t i = run.first; i < run.end; ++i) {
      const Grid own{members_[i].size, members_[i].transform, is_on_lattice ? Crs{} : run.grid.crs};
      members_[i].cells = cells_on(grid, own, members_[i].path);
    }
    if (is_on_lattice) continue;
    is_warped = true;
    opener_.cache.resampler.expect(resampling);
    // A lone run may be the whole globe, whose outline says little of where it lies on the grid.
    run.warped_cells =
        is_on_one_lattice() ? whole(grid.size) : grown(cells_on(grid, run.grid, name_), {2, 2});
  }
  PartCache::Demand demand = demand_;
  if (is_warped)
    demand.block_bytes += warping_bytes + on_grid_.block_bytes() +
                          (is_on_one_lattice() ? 0 : joining_bytes(on_grid_.bands.size()));
  first_key_ = opener_.cache.add(demand);
  std::vector<std::size_t> all(members_.size());
  std::iota(all.begin(), all.end(), std::size_t{0});
  MosaicPlan plan =
      plan_of(all, [this](const Raster& part) { return opener_.cache.add(demand_of(part, 0)); });
  if (!is_warped) align_blocks(plan);
  on_grid_ = plan.raster;
  return mosaic_source(std::move(plan), opener_.cache);
}

bool FileSet::is_overlapped(std::size_t file) const {
  return std::ranges::any_of(members_, [&own = members_[file]](const Member& other) {
    return &other != &own && overlap_at_all(other.cells, own.cells);
  });
}

FileSet::OwnView FileSet::view_for(std::size_t file, const Rect& cells) const {
  PartCache& cache = opener_.cache;
  const auto source_of = [&](std::span<const std::size_t> files, bool is_swept) {
    MosaicPlan plan = plan_of(files, [&](const Raster&) { return cache.spare_key(); });
    if (is_swept) plan.raster = on_grid_;
    return std::shared_ptr<BlockSource>(mosaic_source(std::move(plan), cache));
  };
  // Resampling reaches beyond the cells, but not by a file's width.
  const Rect& own_cells = members_[file].cells;
  const Rect around = grown(cells, {own_cells.width + 8, own_cells.height + 8});
  std::vector<std::size_t> files;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (i != file && overlap_at_all(members_[i].cells, around)) files.push_back(i);
  }
  // A file is resampled together with its run, so all of that goes to the top with it.
  const Run& run = run_of(file);
  if (run.warped_cells)
    std::stable_partition(files.begin(), files.end(),
                          [&](std::size_t i) { return &run_of(i) != &run; });
  const auto others = source_of(files, false);
  const auto own = source_of({&file, 1}, false);
  files.push_back(file);
  return {source_of(files, true), [=, &cache, own_key = cache.spare_key(),
                                   others_key = cache.spare_key()](const Rect& part) {
            std::vector<bool> is_foreign;
            if (others->is_empty(part)) return is_foreign;
            is_foreign.resize(static_cast<std::size_t>(part.area()));
            std::vector<double> ours(is_foreign.size());
            std::vector<double> theirs(is_foreign.size());
            for (std::size_t band = 0; band < own->raster().bands.size(); ++band) {
              cache.read_plane(own_key, *own, band,
                               {ours.data(), Precision::float64, part, part.width});
              if (std::ranges::none_of(ours, [](double value) { return std::isnan(value); }))
                continue;
              cache.read_plane(others_key, *others, band,
                               {theirs.data(), Precision::float64, part, part.width});
              for (std::size_t i = 0; i < ours.size(); ++i)
                is_foreign[i] = is_foreign[i] || (std::isnan(ours[i]) && !std::isnan(theirs[i]));
            }
            return is_foreign;
          }};
}

std::string FileSet::stamp_under(const Rect& cells) const {
  std::string text;
  for (const Member& member : members_) {
    if (overlap_at_all(member.cells, cells))
      text +=
          fmt::format("{} {}\n", member.stamp.empty() ? member.path : member.stamp, member.version);
  }
  return text;
}

void FileSet::check_unchanged_under(const Rect& cells) const {
  for (const Member& member : members_) {
    if (overlap_at_all(member.cells, cells) && stamp_of_member(member.path) != member.stamp)
      throw InputChanged(member.path);
  }
}

Rect cells_under_all(const GeoTransform& lattice, const std::vector<Grid>& grids) {
  Rect cells = cells_under(lattice, grids.at(0));
  for (const Grid& grid : grids) cells = enclosing(cells, cells_under(lattice, grid));
  return cells;
}

void add_placements(std::size_t part, const Rect& cells, MosaicPlan& plan) {
  const std::int64_t turn = columns_per_turn(plan.raster.grid).value_or(0);
  for (const std::int64_t shift : {-turn, turn}) {
    const Rect turned = moved(cells, shift, 0);
    if (shift != 0 && overlap_at_all(turned, whole(plan.raster.grid.size)))
      plan.placements.push_back({part, turned, {turned.x, turned.y}});
  }
  plan.placements.push_back({part, cells, {cells.x, cells.y}});
}

}  // namespace rasterproc
