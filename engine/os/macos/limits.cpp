// The memory and processors that the process may use.

#include <mach/mach.h>
#include <malloc/malloc.h>

#include <algorithm>
#include <thread>

#include "os/system.hpp"
#include "rasterproc/process.hpp"

namespace rasterproc {
namespace os {

std::uint64_t available_memory_bytes() {
  static const mach_port_t host = mach_host_self();
  vm_statistics64_data_t pages{};
  mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
  host_statistics64(host, HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages), &count);
  return (std::uint64_t{pages.free_count} + pages.inactive_count + pages.purgeable_count) *
         vm_page_size;
}

int available_processors() {
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

void prefer_huge_pages(std::span<std::byte> /*memory*/) {}

void return_free_memory() { malloc_zone_pressure_relief(nullptr, 0); }

}  // namespace os

void enlarge_thread_stacks() {}

}  // namespace rasterproc
