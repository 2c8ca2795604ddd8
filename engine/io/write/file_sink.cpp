#include "io/write/file_sink.hpp"

#include <fstream>

#include "core/text.hpp"
#include "io/gdal/gdal.hpp"
#include "io/write/format_copy.hpp"
#include "raster/values.hpp"
#include "rasterproc/engine.hpp"

namespace rasterproc {
namespace {

/// Runs `action`, and prefixes any error from it with the output's name.
auto writing(const std::string& path, const auto& action) {
  return with_error_prefix(ErrorKind::output, "cannot write " + path, action);
}

constexpr std::string_view journal_name = "journal";
constexpr std::string_view store_name = "blocks";

}  // namespace

std::string release_of_unfinished(const std::string& path) {
  std::ifstream journal((partial_folder(path, {}) / journal_name).path(), std::ios::binary);
  auto earlier = writing(path, [&] { return Journal::read(journal); });
  return earlier && !earlier->entries.empty() ? earlier->fingerprint["release"] : "";
}

FileSink::FileSink(const Output& output, OutputFormat format, const Raster& raster,
                   FileOrigin origin, JobContext& context)
    : path_(output.name()),
      syncs_(output.sync),
      format_(std::move(format)),
      origin_(std::move(origin)),
      context_(context),
      output_(path_, output.overwrite, origin_.is_input, origin_.temp_dir),
      statistics_(output.stats ? raster.bands.size() : 0) {
  const NoListing no_listing(origin_.is_one_of_many);
  std::error_code absent;
  output_.keep(std::filesystem::exists(output_.scratch(journal_name), absent));
  if (!output.preview.empty())
    preview_.emplace(output.preview, output.overwrite, origin_.is_input, raster, origin_.temp_dir);
  const std::vector<Journal::Entry> entries = take_over_folder();
  if (format_.copy_options) {
    output_.check_files_like(trial_copy(raster, output_.fresh_folder(), path_, format_));
  }
  // The statistics come last but lie before the blocks, so room is kept for them.
  Raster described = raster;
  for (Band& band : described.bands) {
    if (output.stats) band.metadata.merge(Statistics::placeholders());
  }
  create_writer(described);
  if ((syncs_ || std::filesystem::exists(Location(path_), absent)) && !format_.copy_options)
    writer_->write_through();
  output_.check_files_like(output_.file().parent_path());
  writing(path_, [&] { restore(entries); });
}

// Returns the journal entries to resume from, or clears the folder if there are none.
std::vector<Journal::Entry> FileSink::take_over_folder() {
  std::ifstream journal(output_.scratch(journal_name).path(), std::ios::binary);
  auto earlier =
      origin_.resumes ? writing(path_, [&] { return Journal::read(journal); }) : std::nullopt;
  if (!earlier || earlier->entries.empty()) {
    if (!origin_.resumes && journal.is_open()) {
      context_.warn("starting {} again; `--resume` would have kept what an interrupted job left",
                    path_);
    }
    output_.keep(false);
    output_.clear(origin_.resumes ? resumable_prefix : "");
    return {};
  }
  check_fingerprint(earlier->fingerprint);
  // The earlier run may have stopped after it renamed the store to the finished TIFF.
  if (std::error_code absent; !std::filesystem::exists(output_.scratch(store_name), absent)) {
    std::filesystem::rename(tiff_path(), output_.scratch(store_name), absent);
  }
  output_.clear_files();
  return std::move(earlier->entries);
}

void FileSink::check_fingerprint(const Fingerprint& earlier) const {
  std::vector<std::string> changed;
  const auto release = earlier.find("release");
  const Fingerprint current =
      origin_.fingerprint(release != earlier.end() ? release->second : version());
  for (const auto& [name, value] : earlier) {
    const auto now = current.find(name);
    if (now == current.end() || now->second == value) continue;
    if (name == "release") {
      context_.warn("{} was begun by rasterproc {}, whose last bits may differ", path_, value);
    } else {
      const bool is_digest =
          std::ranges::all_of(value, [](char c) { return is_digit(c) || (c >= 'a' && c <= 'f'); });
      changed.push_back(is_digest ? "the " + name : fmt::format("the {} (was {})", name, value));
    }
  }
  if (changed.empty()) return;
  fail(ErrorKind::usage,
       "cannot resume {}, since this has changed: {}; run it as before, or leave out `--resume` to "
       "start again",
       path_, join(changed));
}

void FileSink::create_writer(const Raster& raster) {
  GdalMessages messages;
  try {
    writing(path_, [&] {
      journal_.emplace(output_.scratch(journal_name), origin_.fingerprint(version()));
      writer_.emplace(tiff_path(), output_.scratch(store_name), *journal_, raster, format_.tiff);
    });
  } catch (const Error&) {
    messages.check(true, ErrorKind::output, "create", path_);  // GDAL's reason is the better one
    throw;
  }
  messages.check(true, ErrorKind::output, "create", path_);
  messages.pass_on_warnings(context_, path_);
}

void FileSink::restore(std::span<const Journal::Entry> entries) {
  writer_->restore(entries, context_);
  if ((!preview_ && statistics_.empty()) || entries.empty()) return;
  Buffer block(raster().block_bytes());
  const BlockSet& blocks = writer_->restored();
  for (std::int64_t index = 0; index < blocks.grid().count(); ++index) {
    if (!blocks.contains(index)) continue;
    context_.check_stop();
    writer_->read_restored(index, block.data());
    if (preview_) preview_->add(blocks.grid()[index], block.data());
    if (!statistics_.empty()) count(statistics_of(raster(), blocks.grid()[index], block.data()));
  }
}

void FileSink::count(const std::vector<Statistics>& block) {
  for (std::size_t band = 0; band < block.size(); ++band) statistics_[band] += block[band];
}

void FileSink::record_statistics() {
  std::vector<Band> bands = raster().bands;
  for (std::size_t band = 0; band < bands.size(); ++band) {
    for (const auto& [key, value] : Statistics::placeholders()) bands[band].metadata.erase(key);
    bands[band].metadata.merge(statistics_[band].metadata(raster().grid.size.area()));
  }
  const GdalMessages messages;
  writing(path_, [&] { writer_->redescribe(std::move(bands)); });
  messages.check(true, ErrorKind::output, "write", path_);
}

Location FileSink::tiff_path() const {
  return format_.copy_options ? output_.scratch("blocks.tif") : output_.file();
}

BlockSink::Write FileSink::encode(const Rect& cells, std::byte* block) {
  if (preview_) preview_->add(cells, block);
  std::vector<Statistics> own;
  if (!statistics_.empty() && raster().bands[0].has_mask) merge_masks(raster(), block);
  if (!statistics_.empty()) own = statistics_of(raster(), cells, block);
  return [this, own, write = writing(path_, [&] { return writer_->encode(cells, block); })] {
    count(own);
    writing(path_, write);
  };
}

std::vector<Location> FileSink::finish(int threads) {
  const NoListing no_listing(origin_.is_one_of_many);
  if (!statistics_.empty()) record_statistics();
  writing(path_, [&] { writer_->finish(threads, context_); });
  if (format_.copy_options) {
    const Location folder = output_.fresh_folder();
    copy_to_format(tiff_path(), folder / output_.file().filename(), path_, format_, threads,
                   context_);
    output_.adopt(folder);
  }
  std::vector<Location> files = output_.prepare(syncs_);
  if (preview_) files.push_back(preview_->finish().at(0));
  return files;
}

void FileSink::publish() {
  const NoListing no_listing(origin_.is_one_of_many);
  output_.publish(context_);
  if (preview_) preview_->publish(context_);
}

}  // namespace rasterproc
