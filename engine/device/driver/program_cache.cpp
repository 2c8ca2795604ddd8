#include "device/driver/program_cache.hpp"

#include <algorithm>

namespace rasterproc {

cl::Program ProgramCache::get(const std::string& source, const std::string& options,
                              const std::function<cl::Program()>& build) {
  const std::shared_ptr<Entry> entry = entry_for(source, options);
  const std::scoped_lock lock(entry->building);
  if (entry->program() == nullptr) entry->program = build();
  return entry->program;
}

std::shared_ptr<ProgramCache::Entry> ProgramCache::entry_for(const std::string& source,
                                                             const std::string& options) {
  // Each value of an int parameter makes a program, and an engine may live for weeks.
  constexpr std::size_t most_entries = 128;
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(entries_, [&](const auto& entry) {
    return entry->source == source && entry->options == options;
  });
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
  } else {
    entries_.emplace_front(new Entry{source, options});
    if (entries_.size() > most_entries) entries_.pop_back();
  }
  return entries_.front();
}

}  // namespace rasterproc
