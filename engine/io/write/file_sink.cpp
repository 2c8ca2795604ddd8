#include "io/write/file_sink.hpp"

#include "core/text.hpp"
#include "io/gdal/gdal.hpp"
#include "io/gdal/lookups.hpp"
#include "io/write/format_copy.hpp"
#include "raster/values.hpp"
#include "rasterproc/engine.hpp"

namespace rasterproc {
namespace {

/// Runs `action`, and prefixes any error from it with the output's name.
auto writing(const std::string& path, const auto& action) {
  return with_error_prefix(ErrorKind::output, "cannot write " + path, action);
}

constexpr std::string_view store_name = "blocks";

/// The description by which a preview is told from any other PNG.
constexpr const char* preview_mark = "A preview by rasterproc";

bool is_earlier_preview(const Location& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent) &&
         metadata_item(path, "Description") == preview_mark;
}

/// Writes the thumbnail as a PNG, and returns where `output` will publish it.
Location write_preview(const Thumbnail& thumbnail, AtomicOutput& output) {
  constexpr int bands = 4;
  const auto width = static_cast<int>(thumbnail.size().width);
  const auto height = static_cast<int>(thumbnail.size().height);
  std::vector<std::uint8_t> bytes = thumbnail.picture();

  const GdalMessages messages;
  const Dataset picture(
      GDALCreate(GDALGetDriverByName("MEM"), "", width, height, bands, GDT_Byte, nullptr));
  const bool is_drawn = picture && GDALDatasetRasterIO(picture.get(), GF_Write, 0, 0, width, height,
                                                       bytes.data(), width, height, GDT_Byte, bands,
                                                       nullptr, bands, bands * width, 1) == CE_None;
  StringList options;
  options.set("DESCRIPTION", preview_mark);
  const Dataset file(is_drawn
                         ? GDALCreateCopy(GDALGetDriverByName("PNG"), output.file().c_str(),
                                          picture.get(), FALSE, options.get(), nullptr, nullptr)
                         : nullptr);
  messages.check(file != nullptr, ErrorKind::output, "write", output.folder().output());
  return output.prepare().at(0);
}

}  // namespace

Fingerprint fingerprint_of_unfinished(const std::string& path, const Location& temp_dir) {
  auto earlier =
      writing(path, [&] { return Journal::read(partial_folder(path, temp_dir) / journal_name); });
  return earlier ? earlier->fingerprint : Fingerprint();
}

FileSink::FileSink(const Output& output, AtomicOutput& files, OutputFormat format,
                   const Raster& raster, const FileOrigin& origin, JobContext& context)
    : path_(output.name()),
      syncs_(output.sync),
      format_(std::move(format)),
      is_one_of_many_(origin.is_one_of_many),
      context_(context),
      output_(files),
      statistics_(output.stats ? raster.bands.size() : 0),
      is_worth_saving_(origin.is_worth_saving) {
  const NoListing no_listing(is_one_of_many_);
  std::error_code absent;
  if (!output.preview.empty()) {
    // If its value is forgotten, `--preview` takes the next argument, which may name a raster.
    if (!lower_case(output.preview).ends_with(".png"))
      fail(ErrorKind::usage, "`--preview` makes a PNG, so '{}' must end in .png", output.preview);
    preview_.emplace(output.preview, output.overwrite || is_earlier_preview(output.preview),
                     origin.is_input, origin.temp_dir);
    thumbnail_.emplace(raster);
    preview_->clear();
  }
  const std::vector<Journal::Entry> entries = take_over_folder(origin);
  if (format_.copy_options) {
    output_.check_files_like(trial_copy(raster, output_.fresh_folder(), path_, format_));
  }
  // The statistics come last but lie before the blocks, so room is kept for them.
  Raster described = raster;
  for (Band& band : described.bands) {
    if (output.stats) band.metadata.merge(Statistics::placeholders());
  }
  create_writer(described, origin.fingerprint(version()));
  if ((syncs_ || std::filesystem::exists(Location(path_), absent)) && !format_.copy_options)
    writer_->write_through();
  output_.check_files_like(output_.file().parent_path());
  writing(path_, [&] {
    if (ZarrChunks::suits(format_, raster) && statistics_.empty())
      chunks_.emplace(output_.scratch("chunks"), writer_->raster());
    restore(entries);
  });
}

// Returns the journal entries to resume from, or clears the folder if there are none.
std::vector<Journal::Entry> FileSink::take_over_folder(const FileOrigin& origin) {
  const auto read = [this] { return Journal::read(output_.scratch(journal_name)); };
  auto earlier = origin.resumes ? writing(path_, read) : std::nullopt;
  if (!earlier || earlier->entries.empty()) {
    // Earlier phases may hold work. Until a block is written, a job may still move to a CPU.
    if (earlier && earlier->fingerprint["release"] == version()) {
      for (const char* fact : {"device", "storage", "precision"}) earlier->fingerprint.erase(fact);
      check_can_resume(path_, earlier->fingerprint, origin, context_);
    }
    output_.folder().clear(phases_folder_name);
    output_.clear_files();
    return {};
  }
  check_can_resume(path_, earlier->fingerprint, origin, context_);
  // The earlier run may have stopped after it renamed the store to the finished TIFF.
  if (std::error_code absent; !std::filesystem::exists(output_.scratch(store_name), absent)) {
    std::ignore = os::rename_over(tiff_path(), output_.scratch(store_name));
  }
  output_.clear_files();
  return std::move(earlier->entries);
}

void check_can_resume(const std::string& path, const Fingerprint& earlier, const FileOrigin& origin,
                      JobContext& context) {
  std::vector<std::string> changed;
  const auto release = earlier.find("release");
  const Fingerprint current =
      origin.fingerprint(release != earlier.end() ? release->second : version());
  for (const auto& [name, value] : earlier) {
    const auto now = current.find(name);
    if (now == current.end() || now->second == value) continue;
    if (name == "release") {
      context.warn("{} was begun by rasterproc {}, whose last bits may differ", path, value);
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
       path, join(changed));
}

void FileSink::create_writer(const Raster& raster, const Fingerprint& fingerprint) {
  GdalMessages messages;
  try {
    writing(path_, [&] {
      journal_.emplace(output_.scratch(journal_name), fingerprint);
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
  if ((!thumbnail_ && statistics_.empty() && !chunks_) || entries.empty()) return;
  Buffer block(raster().block_bytes());
  const BlockSet& blocks = writer_->restored();
  for (std::int64_t index = 0; index < blocks.grid().count(); ++index) {
    if (!blocks.contains(index)) continue;
    context_.check_stop();
    writer_->read_restored(index, block.data());
    if (chunks_) chunks_->write(blocks.grid()[index], block.data());
    if (thumbnail_) thumbnail_->add(blocks.grid()[index], block.data());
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
  if (thumbnail_) thumbnail_->add(cells, block);
  std::vector<Statistics> own;
  if (!statistics_.empty() && raster().bands[0].has_mask) merge_masks(raster(), block);
  if (!statistics_.empty()) own = statistics_of(raster(), cells, block);
  if (chunks_) writing(path_, [&] { chunks_->write(cells, block); });
  if (chunks_ && !is_worth_saving_()) return [this, own] { count(own); };
  return [this, own, write = writing(path_, [&] { return writer_->encode(cells, block); })] {
    count(own);
    writing(path_, write);
  };
}

std::vector<Location> FileSink::finish(int threads) {
  const NoListing no_listing(is_one_of_many_);
  if (!statistics_.empty()) record_statistics();
  writing(path_, [&] { writer_->finish(threads, context_); });
  if (format_.copy_options) {
    const Location folder = output_.fresh_folder();
    const Location made = folder / output_.file().filename();
    chunks_ ? chunks_->finish(tiff_path(), made, path_, format_, context_)
            : copy_to_format(tiff_path(), made, path_, format_, threads, context_);
    output_.adopt(folder);
  }
  std::vector<Location> files = output_.prepare(syncs_);
  if (thumbnail_ && preview_) files.push_back(write_preview(*thumbnail_, *preview_));
  return files;
}

void FileSink::publish() {
  const NoListing no_listing(is_one_of_many_);
  output_.publish(context_);
  if (preview_) preview_->publish(context_);
}

}  // namespace rasterproc
