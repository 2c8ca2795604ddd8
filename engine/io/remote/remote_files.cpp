#include "io/remote/remote_files.hpp"

#include <algorithm>
#include <array>
#include <thread>

#include "core/fail.hpp"
#include "core/location.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "core/threads.hpp"
#include "core/urls.hpp"
#include "io/remote/file_system.hpp"
#include "io/remote/listing.hpp"

namespace rasterproc {
namespace {

constexpr double most_seconds_for_a_request = 60;
constexpr double longest_pause_seconds = 15;
constexpr double seconds_worth_a_warning = 5;

/// Watching a file for changes costs two requests, and a Zarr store or a mosaic may have thousands.
constexpr std::size_t most_watched_files = 16;

/// GDAL caches a failed request as an absent file until that is cleared, and meanwhile no other
/// thread may ask.
std::mutex& mutex_for(const std::string& url) {
  static std::array<std::mutex, 1024> mutexes;
  return mutexes.at(std::hash<std::string>()(url) % mutexes.size());
}

std::string shown(const std::string& url) { return replaced(url, "/vsicurl/", ""); }

/// The headers that change when a file is replaced.
std::string version_of(const std::string& url) {
  const StringList headers(VSIGetFileMetadata(url.c_str(), "HEADERS", nullptr));
  VSIStatBufL status{};
  std::ignore = VSIStatL(url.c_str(), &status);
  return fmt::format("{} {} {}", status.st_size, headers.value("Last-Modified"),
                     headers.value("ETag"));
}

/// The files that GDAL looks for beside a GeoTIFF, one after another, if it cannot list the folder.
/// The list need not be complete: GDAL asks for any other itself.
std::vector<std::string> sidecar_names(const std::string& url) {
  const std::string lower = lower_case(url);
  if (!lower.ends_with(".tif") && !lower.ends_with(".tiff")) return {};
  std::vector<std::string> names;
  const auto add = [&](const std::string& start, std::string_view endings) {
    for (const std::string& ending : split(endings, ' ')) names.push_back(start + ending);
  };
  const std::string stem = url.substr(0, url.rfind('.'));
  add(url, ".aux .AUX .msk .MSK");
  add(stem, ".aux .AUX");
  // Satellites' metadata may hold RPCs.
  add(stem, ".xml .XML .imd .IMD .rpb .RPB .pvl .PVL .txt .TXT .rpc .RPC .pass .PASS");
  add(stem, "_rpc.txt _RPC.TXT _metadata.txt _METADATA.txt _metadata.xml _METADATA.XML");
  add(stem, "_MTL.txt _MTL.TXT");
  add(url.substr(0, url.rfind('/') + 1), "metadata.dim METADATA.DIM summary.txt SUMMARY.TXT");
  return names;
}

}  // namespace

RemoteFiles::RemoteFiles(JobContext& context, bool takes_bare_urls)
    : context_(context),
      takes_bare_urls_(takes_bare_urls),
      first_pause_seconds_(
          std::max(0.01, CPLAtof(CPLGetConfigOption("GDAL_HTTP_RETRY_DELAY", "0.25")))) {
  if (const char* retries = CPLGetConfigOption("GDAL_HTTP_MAX_RETRY", nullptr))
    users_retries_ = retries;
}

std::string RemoteFiles::guarded(const std::string& name) {
  const bool is_bare = takes_bare_urls_ && Location(name).is_bare_url();
  std::string result = is_bare ? "/vsicurl/" + name : name;
  const std::optional<std::size_t> at = Location(result).network_prefix();
  if (!at) return name;
  has_bare_url_ = has_bare_url_ || is_bare;
  if (prefix_.empty()) prefix_ = mount(weak_from_this());
  if (result.find(prefix_) != std::string::npos) return result;
  const std::scoped_lock lock(mutex_);
  servers_.insert(server_of(*named_.insert(result.substr(*at)).first));
  return result.insert(*at, prefix_);
}

bool RemoteFiles::may_ask_for(const std::string& url) const {
  const std::scoped_lock lock(mutex_);
  return servers_.contains(server_of(url));
}

void RemoteFiles::expect_sidecars_of(const std::string& name) {
  raster_with_sidecars_ = Location(name).as_virtual_file().text();
}

// The answers go into GDAL's cache. A request that fails is left for the driver to make again.
void RemoteFiles::prefetch_if_first_sidecar(const std::string& url) {
  std::unique_lock lock(mutex_);
  if (url != raster_with_sidecars_ + ".aux.xml") return;
  const std::vector<std::string> names = sidecar_names(std::exchange(raster_with_sidecars_, {}));
  lock.unlock();
  const StringList settings(CPLGetThreadLocalConfigOptions());
  for_each_on_threads(names.size(), requests_in_flight, [&](std::size_t i) {
    if (!may_ask_for(names[i])) return;
    if (i < requests_in_flight) std::this_thread::sleep_for(i * between_connections);
    CPLSetThreadLocalConfigOptions(settings.get());
    const GdalSetting retries("GDAL_HTTP_MAX_RETRY", "0");
    const NoListing no_listing;
    const std::scoped_lock one_at_a_time(mutex_for(names[i]));
    const Reply reply;
    VSIStatBufL status{};
    if (VSIStatExL(names[i].c_str(), &status, VSI_STAT_EXISTS_FLAG | VSI_STAT_SET_ERROR_FLAG) !=
            0 &&
        !reply.means_absent(true))
      VSICurlPartialClearCache(names[i].c_str());
  });
}

std::string RemoteFiles::unguarded(std::string text) const {
  if (prefix_.empty()) return text;
  text = without_secrets(text);
  // GDAL often names a file by what follows its last slash, which no longer looks like a URL.
  const std::scoped_lock lock(mutex_);
  for (const std::string& url : named_) {
    constexpr std::size_t least_size = 8;  // anything shorter may be a piece of another word
    const std::string tail = CPLGetFilename(url.c_str());
    if (tail.size() >= least_size && text.find(tail) != std::string::npos)
      text = replaced(text, tail, CPLGetFilename(without_secrets(url).c_str()));
  }
  if (has_bare_url_) text = replaced(text, prefix_ + "/vsicurl/", "");
  return replaced(text, prefix_, "");
}

void RemoteFiles::run(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    throw_if_failed();
    const std::string message = unguarded(error.what());
    const std::scoped_lock lock(mutex_);
    const bool found_nothing = versions_.empty() && !first_absence_.empty();
    if (found_nothing) rules_out_unguarded_ = true;
    fail(error.kind(), "{}{}", message, found_nothing ? "; " + first_absence_ : "");
  }
  throw_if_failed();
}

void RemoteFiles::keep_current_exception() {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = std::current_exception();
}

void RemoteFiles::throw_if_failed() const {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

// Any file that a driver looks for by itself is one, unless it has been there, or is a chunk. A
// chunk is named by its numbers, as in "3.12" or "c.3.12", and its cells would be missing without a
// word.
bool RemoteFiles::is_sidecar(const std::string& url) const {
  const std::string_view name = CPLGetFilename(url.c_str());
  if (!name.empty() && name.find_first_not_of("c0123456789.") == std::string_view::npos)
    return false;
  const std::scoped_lock lock(mutex_);
  return !named_.empty() && !named_.contains(url) &&
         std::ranges::none_of(versions_, [&](const auto& entry) { return entry.first == url; });
}

bool RemoteFiles::request(const std::string& url, const std::function<bool(Reply&)>& attempt) {
  clear_stale_cache(url);
  const ReadSettings timeouts;
  // If the user has set GDAL_HTTP_MAX_RETRY, GDAL retries and this loop does not.
  const GdalSetting retries("GDAL_HTTP_MAX_RETRY", users_retries_.value_or("0").c_str());
  const NoListing no_listing;
  const Stopwatch trying;
  for (double pause = first_pause_seconds_;; pause = std::min(2 * pause, longest_pause_seconds)) {
    throw_if_failed();
    Reply reply;
    if (attempt(reply) && !reply.is_error()) return true;
    const std::string fault = reply.description();
    if (reply.means_absent(is_sidecar(url))) {
      const std::scoped_lock lock(mutex_);
      if (first_absence_.empty() && reply.is_error()) first_absence_ = fault;
      if (reply.is_forbidden()) was_forbidden_ = true;
      return false;
    }
    VSICurlPartialClearCache(url.c_str());
    if (!reply.is_transient() || users_retries_ ||
        trying.seconds() + pause > most_seconds_for_a_request) {
      lacks_ranges_ = reply.lacks_ranges();
      const std::scoped_lock lock(mutex_);
      // Opening the URL unguarded would meet the same fault, or lose the sidecar that was refused.
      rules_out_unguarded_ = reply.is_transient() || (!lacks_ranges_ && !versions_.empty());
      fail(ErrorKind::input, "cannot read {}: {}", shown(url), fault);
    }
    if (trying.seconds() + pause > seconds_worth_a_warning)
      context_.warn("{}: {}; trying again for up to a minute", shown(url), fault);
    pause_for(pause);
  }
}

void RemoteFiles::pause_for(double seconds) {
  for (const Stopwatch pausing; pausing.seconds() < seconds;) {
    check_stop();
    throw_if_failed();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

// Clearing searches GDAL's whole cache, so it is done for a folder at a time.
void RemoteFiles::clear_stale_cache(const std::string& url) {
  const std::scoped_lock lock(mutex_);
  const auto holds_it = [&](const std::string& folder) { return url.starts_with(folder); };
  if (std::ranges::any_of(cleared_folders_, holds_it)) return;
  const std::size_t slash = url.rfind('/', url.find('?'));
  const std::string folder = url.substr(0, slash > url.find('/', 1) ? slash : url.size());
  VSICurlPartialClearCache(cleared_folders_.insert(folder).first->c_str());
}

std::optional<VSIStatBufL> RemoteFiles::stat(const std::string& url, int flags) {
  prefetch_if_first_sidecar(url);
  const std::scoped_lock lock(mutex_for(url));
  VSIStatBufL status{};
  const auto attempt = [&](Reply&) {
    return VSIStatExL(url.c_str(), &status, flags | VSI_STAT_SET_ERROR_FLAG) == 0;
  };
  return request(url, attempt) ? std::optional(status) : std::nullopt;
}

// Without a listing, a driver asks for each file that it wants. So a failure here loses nothing.
StringList RemoteFiles::list(const std::string& url, int most_files) {
  throw_if_failed();
  clear_stale_cache(url + "/");
  const GdalSetting retries("GDAL_HTTP_MAX_RETRY", users_retries_.value_or("0").c_str());
  Reply reply;
  if (Location(url).is_in_object_storage())
    return StringList(
        try_bucket_listing(url, most_files, reply).value_or(std::vector<std::string>()));
  const StringList names(VSIReadDirEx(url.c_str(), most_files));
  return reply.is_error() ? StringList() : names;
}

VirtualFile RemoteFiles::open(const std::string& url) {
  const std::scoped_lock one_at_a_time(mutex_for(url));
  const bool is_to_watch = [&] {
    const std::scoped_lock lock(mutex_);
    const auto is_it = [&](const auto& version) { return version.first == url; };
    return versions_.size() < most_watched_files && std::ranges::none_of(versions_, is_it);
  }();
  VirtualFile file;
  std::string version;
  const bool exists = request(url, [&](Reply&) {
    file.reset(VSIFOpenExL(url.c_str(), "rb", TRUE));
    if (file && is_to_watch) version = version_of(url);
    return file && VSIFSeekL(file.get(), 0, SEEK_END) == 0;
  });
  if (!exists) return nullptr;
  const std::scoped_lock lock(mutex_);
  if (is_to_watch) versions_.emplace_back(url, version);
  return file;
}

void RemoteFiles::read(const std::string& url, VirtualFile& file, std::uint64_t offset,
                       std::span<std::byte> into) {
  const bool exists = request(url, [&](Reply& reply) {
    if (!file) {
      const std::scoped_lock lock(mutex_for(url));
      file.reset(VSIFOpenExL(url.c_str(), "rb", TRUE));
      if (!file) VSICurlPartialClearCache(url.c_str());
    }
    if (!file || VSIFSeekL(file.get(), offset, SEEK_SET) != 0) return false;
    const std::size_t bytes = VSIFReadL(into.data(), 1, into.size(), file.get());
    offset += bytes;
    into = into.subspan(bytes);
    if (into.empty()) return true;
    reply.note_short_read();
    file.reset();  // it would go on taking this place for the file's end
    return false;
  });
  if (!exists) fail(ErrorKind::input, "cannot read {}: the server no longer gives it", shown(url));
}

std::string RemoteFiles::first_version() const {
  const std::scoped_lock lock(mutex_);
  return versions_.empty() ? "" : versions_[0].second;
}

void RemoteFiles::check_unchanged() {
  const auto versions = [this] {
    const std::scoped_lock lock(mutex_);
    return versions_;
  }();
  for (const auto& entry : versions) {
    const std::string& url = entry.first;
    const std::scoped_lock lock(mutex_for(url));
    VSICurlPartialClearCache(url.c_str());
    std::string version;
    const bool exists = request(url, [&](Reply&) {
      const VirtualFile file(VSIFOpenExL(url.c_str(), "rb", TRUE));
      if (file) version = version_of(url);
      return file != nullptr;
    });
    if (!exists || version != entry.second) throw InputChanged(shown(url));
  }
}

}  // namespace rasterproc
