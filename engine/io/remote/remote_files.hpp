#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "core/job_context.hpp"
#include "io/gdal/gdal.hpp"
#include "io/remote/reply.hpp"

namespace rasterproc {

/// One input's access to files on servers, during one job.
///
/// GDAL takes a side-car or a chunk that it could not fetch for one that is absent, and remembers
/// what it has learnt of a URL for as long as the process lives. So drivers are given *guarded*
/// names, whose requests come here through file_system.hpp. A request that fails is tried again,
/// and if it still fails, so does the job, whatever the driver has made of it.
///
/// As a JobContext it passes warnings on, with the names as the user knows them.
class RemoteFiles final : public JobContext, public std::enable_shared_from_this<RemoteFiles> {
 public:
  /// Unless `takes_bare_urls`, a bare URL is left to GDAL, which downloads the file whole.
  RemoteFiles(JobContext& context, bool takes_bare_urls);

  /// The name to give GDAL for `name`. It is the same if that is not remote.
  std::string guarded(const std::string& name);

  /// Once GDAL asks for the first sidecar of that raster, the others will be asked for all at once.
  void expect_sidecars_of(const std::string& name);

  /// Runs `action`, which uses guarded names. Throws if one of its requests has failed for good.
  void run(const std::function<void()>& action);

  /// Whether a bare URL that could not be opened may be a web service, or on a server without
  /// ranges.
  [[nodiscard]] bool may_open_unguarded() const { return has_bare_url_ && !rules_out_unguarded_; }
  [[nodiscard]] bool lacks_ranges() const { return lacks_ranges_; }
  /// Whether a file was taken to be absent only because the server forbids a look at it.
  [[nodiscard]] bool was_forbidden() const { return was_forbidden_; }

  /// The size, time and tag of the first file that was opened, which is the raster's own.
  [[nodiscard]] std::string first_version() const;
  /// Asks the servers again, and throws if one of the first files that were opened has changed.
  void check_unchanged();

  void check_stop() override { context_.check_stop(); }

  /// Whether a URL is on the server of a name that was guarded. Drivers guess at names by cutting
  /// at dots and slashes, which can give another host's.
  [[nodiscard]] bool may_ask_for(const std::string& url) const;

  // The file system's calls. Each throws if a request fails for good, or one has before.

  std::optional<VSIStatBufL> stat(const std::string& url, int flags);
  StringList list(const std::string& url, int most_files);
  /// Null if the file is absent.
  VirtualFile open(const std::string& url);
  /// Fills `into`, which must lie within the file. This may replace `file` with a new handle.
  void read(const std::string& url, VirtualFile& file, std::uint64_t offset,
            std::span<std::byte> into);
  /// Makes run() throw what is being handled, which cannot pass through GDAL.
  void keep_current_exception();

  /// Calls `attempt` until it says that it has succeeded. Returns false if the file is absent, and
  /// throws if the request fails for good.
  bool request(const std::string& url, const std::function<bool(Reply&)>& attempt);

 private:
  [[nodiscard]] bool is_sidecar(const std::string& url) const;
  void prefetch_if_first_sidecar(const std::string& url);
  void pause_for(double seconds);
  void clear_stale_cache(const std::string& url);
  void throw_if_failed() const;
  /// A message with the names as the user knows them, less their secrets. Locks `mutex_`.
  [[nodiscard]] std::string unguarded(std::string text) const;
  void on_warning(const std::string& text) override { context_.warn("{}", unguarded(text)); }

  JobContext& context_;
  bool takes_bare_urls_;
  std::optional<std::string> users_retries_;
  double first_pause_seconds_;
  std::string prefix_;  ///< Empty until a name has been guarded.
  bool has_bare_url_ = false;
  std::atomic<bool> rules_out_unguarded_ = false;
  std::atomic<bool> lacks_ranges_ = false;
  std::atomic<bool> was_forbidden_ = false;

  mutable std::mutex mutex_;
  std::exception_ptr failure_;
  std::set<std::string> named_;    ///< The URLs that were guarded: the raster's, and its parts'.
  std::set<std::string> servers_;  ///< Those of `named_`.
  std::set<std::string> cleared_folders_;
  std::vector<std::pair<std::string, std::string>> versions_;  ///< By URL, in the order of opening.
  std::string first_absence_;
  std::string raster_with_sidecars_;  ///< A URL, until its sidecars are prefetched.
};

}  // namespace rasterproc
