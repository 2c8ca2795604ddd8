#include "io/publish/object_storage.hpp"

#include <cpl_vsi_error.h>

#include <algorithm>
#include <array>

#include "core/bytes.hpp"
#include "io/remote/remote_files.hpp"
#include "os/files.hpp"

namespace rasterproc {
namespace {

/// What the server says of an object, when this is made.
class StoredObject {
 public:
  explicit StoredObject(const Location& name) : name_(name.text()) {
    start_gdal();
    with_error_prefix(ErrorKind::output, "cannot write " + name_, [&] {
      const std::optional<VSIStatBufL> status =
          files_.stat(name_, VSI_STAT_EXISTS_FLAG | VSI_STAT_NATURE_FLAG | VSI_STAT_SIZE_FLAG);
      if (status && !VSI_ISDIR(status->st_mode))
        size_ = static_cast<std::uint64_t>(status->st_size);
      if (size_) file_ = files_.open(name_);
    });
  }

  [[nodiscard]] bool exists() const { return size_.has_value(); }
  [[nodiscard]] bool is_hidden() const { return !exists() && files_.was_forbidden(); }

  /// Whether it is the upload of `source`, and not what was there `before`. Only if its size, time
  /// and tag are all as they were is it read back.
  bool is_upload_of(const os::MappedFile& source, const StoredObject& before) {
    const std::span<const std::byte> bytes = source.bytes();
    if (size_ != bytes.size()) return false;
    if (!file_ || files_.first_version() != before.files_.first_version()) return true;
    std::vector<std::byte> piece;
    for (std::size_t offset = 0; offset < bytes.size(); offset += piece.size()) {
      piece.resize(std::min<std::size_t>(bytes.size() - offset, 4 * mib));
      with_error_prefix(ErrorKind::output, "cannot write " + name_,
                        [&] { files_.read(name_, file_, offset, piece); });
      if (!std::ranges::equal(piece, bytes.subspan(offset, piece.size()))) return false;
      source.release_pages();
    }
    return true;
  }

 private:
  std::string name_;
  JobContext silent_;
  RemoteFiles files_{silent_, false};
  std::optional<std::uint64_t> size_;
  VirtualFile file_;
};

// To close an upload completes it, whatever has been written. So nothing here stops halfway: the
// file is mapped, and after a failed request GDAL itself abandons the upload.
void send_in_parts(const os::MappedFile& source, std::uint64_t part_mib, const Location& name) {
  std::span<const std::byte> rest = source.bytes();
  const GdalDefault part_size("VSIS3_CHUNK_SIZE", std::to_string(part_mib).c_str());
  const ReadSettings timeouts_and_retries;
  const GdalMessages messages;
  // Azure shows a blob of its other type while that grows.
  constexpr std::array<const char*, 2> whole_blob{"BLOB_TYPE=BLOCK", nullptr};
  VSIErrorReset();
  VSILFILE* object = VSIFOpenEx2L(name.c_str(), "wb", TRUE,
                                  name.text().starts_with("/vsiaz/") ? whole_blob.data() : nullptr);
  bool is_written = object != nullptr;
  while (is_written && !rest.empty()) {
    const std::size_t bytes = std::min<std::size_t>(rest.size(), 4 * mib);
    is_written = VSIFWriteL(rest.data(), 1, bytes, object) == bytes;
    rest = rest.subspan(bytes);
    source.release_pages();
  }
  if (object != nullptr && VSIFCloseL(object) != 0) is_written = false;
  VSICurlPartialClearCache(name.c_str());
  if (!is_written && VSIGetLastErrorNo() != VSIE_None)
    CPLError(CE_Failure, CPLE_FileIO, "%s", VSIGetLastErrorMsg());
  if (is_written) return;
  CPLError(CE_Failure, CPLE_FileIO, "check the connection, and that the keys may write there");
  messages.check(false, ErrorKind::output, "write", name.text());
}

}  // namespace

void check_bucket_exists(const Location& name) {
  const std::string& text = name.text();
  const std::string bucket = text.substr(0, text.find('/', text.find('/', 1) + 1));
  if (bucket == text)
    fail(ErrorKind::usage, "the output '{}' is a bucket, and not a file in one", name);
  const ReadSettings timeouts_and_retries;
  const Reply reply;
  VSICurlPartialClearCache(bucket.c_str());
  if (VSIStatBufL status{}; VSIStatL(bucket.c_str(), &status) != 0 && reply.is_not_found())
    fail(ErrorKind::output, "cannot write {}: there is no bucket {}", name, bucket);
}

bool object_may_exist(const Location& name, bool overwrites) {
  const StoredObject object(name);
  if (object.is_hidden() && !overwrites) {
    fail(ErrorKind::output,
         "cannot tell whether {} exists, since the server answers with status 403; check that the "
         "keys may read and list there, or give `--overwrite` to write it in any case",
         name);
  }
  return object.exists() || object.is_hidden();
}

void upload(const Location& file, const Location& name, JobContext& context) {
  const os::MappedFile source(file);
  const std::uint64_t bytes = source.bytes().size();
  if (std::error_code unknown; bytes != std::filesystem::file_size(file, unknown))
    fail(ErrorKind::output, "cannot write {}: {} cannot be read", name, file);

  // An upload may have 10,000 parts, and S3 wants each to have 5 MiB or more.
  const std::uint64_t part_mib = std::max<std::uint64_t>(16, bytes / mib / 9000 + 1);
  const StoredObject before(name);
  send_in_parts(source, part_mib, name);

  // S3 may report a failure to join the parts in an answer of 200, which GDAL takes for success.
  StoredObject after(name);
  if (after.is_hidden()) {
    if (bytes >= part_mib * mib)
      context.warn("{} was uploaded in parts, and the keys may not read it; check that it is there",
                   name);
  } else if (!after.is_upload_of(source, before)) {
    fail(ErrorKind::output,
         "cannot write {}: the server accepted the upload, but does not hold it; run the job again",
         name);
  }
}

void remove_object(const Location& name) {
  const ReadSettings timeouts_and_retries;
  const GdalMessages messages;
  if (StoredObject(name).exists())
    messages.check(VSIUnlink(name.c_str()) == 0, ErrorKind::output, "remove", name.text());
}

}  // namespace rasterproc
