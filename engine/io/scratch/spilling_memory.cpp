#include "io/scratch/spilling_memory.hpp"

#include "io/scratch/scratch_file.hpp"
#include "os/system.hpp"

namespace rasterproc {

void* SpillingMemory::take(std::uint64_t bytes) {
  if (bytes > allowance_bytes_)
    return in_scratch_folder(folder_,
                             [&] { return files_.emplace_back(folder_, bytes).bytes().data(); });
  allowance_bytes_ -= bytes;
  // Pages that calloc() gives take no memory until they are touched.
  if (!heap_.emplace_back(std::calloc(bytes + 1, 1), &std::free)) throw std::bad_alloc();
  os::prefer_huge_pages({static_cast<std::byte*>(heap_.back().get()), bytes});
  return heap_.back().get();
}

}  // namespace rasterproc
