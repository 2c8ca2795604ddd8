#include "io/file_sink.hpp"

#include "io/format_copy.hpp"
#include "io/gdal.hpp"

namespace rasterproc {
namespace {

/// Runs `action`, and puts the output's name on a failure of the system's or the writer's.
template <typename Action>
auto writing(const std::string& path, const Action& action) {
  try {
    return action();
  } catch (const std::runtime_error& error) {
    const auto* ours = dynamic_cast<const Error*>(&error);
    if (ours != nullptr && ours->kind() == ErrorKind::cancelled) throw;
    fail(ErrorKind::output, "cannot write {}: {}", path, error.what());
  }
}

}  // namespace

FileSink::FileSink(const Output& output, OutputFormat format, const Raster& raster,
                   std::vector<std::string> inputs, Warn warn)
    : path_(output.path),
      format_(std::move(format)),
      warn_(std::move(warn)),
      staged_(output.path, output.overwrite, inputs) {
  if (!output.preview.empty())
    preview_.emplace(output.preview, output.overwrite, std::move(inputs), raster);
  GdalMessages messages;
  try {
    writing(path_,
            [&] { writer_.emplace(tiff_path(), staged_.scratch("spool"), raster, format_.tiff); });
  } catch (const std::exception&) {
    messages.check(true, ErrorKind::output, "create", path_);  // GDAL's reason is the better one
    throw;
  }
  messages.check(true, ErrorKind::output, "create", path_);
  messages.pass_on_warnings(warn_, path_);
}

std::filesystem::path FileSink::tiff_path() const {
  return format_.copy_options ? staged_.scratch("blocks.tif") : staged_.file();
}

Sink::Write FileSink::encode(const Rect& cells, std::byte* block) {
  if (preview_) preview_->add(cells, block);
  return [this, write = writing(path_, [&] { return writer_->encode(cells, block); })] {
    writing(path_, write);
  };
}

void FileSink::finish(int threads, const std::function<void()>& check_stop) {
  writing(path_, [&] { writer_->finish(check_stop); });
  if (format_.copy_options)
    copy_to_format(tiff_path(), staged_.file(), path_, format_, threads, warn_, check_stop);
  if (preview_) preview_->finish();
}

void FileSink::publish() {
  staged_.publish(warn_);
  if (preview_) preview_->publish(warn_);
}

}  // namespace rasterproc
