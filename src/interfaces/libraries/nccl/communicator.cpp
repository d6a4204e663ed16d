#include "interfaces/libraries/nccl/communicator.h"

#include <unistd.h>

#include <cstring>

#include "interfaces/driver/handle_table.h"

namespace lockstep::libraries::nccl {
namespace {

constexpr int kMostRanks = device::kMostGpus;

struct Identity {
  pid_t process;
  uint32_t number;
};

struct State {
  driver::HandleTable<ncclComm_t, ncclComm> communicators;
  std::mutex mutex;
  uint32_t lastNumber = 0;
  std::map<uint32_t, std::shared_ptr<Clique>> forming;
  std::mutex errorMutex;
  std::deque<std::string> errors{""};  ///< Each stays, since the program may hold its text.
};

State& state() {
  // Never destroyed: the program's own destructors may still use theirs.
  static auto& all = *new State;
  return all;
}

ncclComm_t join(const std::shared_ptr<Clique>& clique, int rank, CUdevice device,
                CUcontext context) {
  const std::scoped_lock lock(clique->mutex);
  for (const auto& [other, itsDevice] : clique->devices) {
    if (other == rank || itsDevice == device)
      reject(ncclInvalidUsage, fmt::format("rank {} on device {} cannot join rank {} on device {}",
                                           rank, device, other, itsDevice));
  }
  clique->devices[rank] = device;
  return state().communicators.add(std::make_shared<ncclComm>(clique, rank, device, context));
}

std::shared_ptr<Clique> cliqueFor(const ncclUniqueId& id, int size) {
  Identity identity{};
  std::memcpy(&identity, &id, sizeof identity);
  if (identity.process != ::getpid()) kNccl.refuse("ranks in several processes");
  const std::scoped_lock lock(state().mutex);
  std::erase_if(state().forming, [](const auto& entry) {
    const std::scoped_lock itsLock(entry.second->mutex);
    return std::ssize(entry.second->devices) == entry.second->size;
  });
  std::shared_ptr<Clique>& clique = state().forming[identity.number];
  if (!clique) clique = std::make_shared<Clique>(size);
  kNccl.require(clique->size == size);
  return clique;
}

template <class Member>
ncclResult_t give(ncclComm_t handle, int* value, Member member) {
  return kNccl.guarded([&] { kNccl.deref(value) = std::invoke(member, communicatorOf(handle)); });
}

}  // namespace

Clique::Clique(int size) : size(size) {
  started();
  while (std::ssize(flags) < size) flags.push_back(hostWork().newFlag());
}

Clique::~Clique() {
  for (const uint64_t flag : flags) hostWork().dropFlag(flag);
}

ncclComm communicatorOf(ncclComm_t handle) {
  const std::shared_ptr<ncclComm> found = state().communicators.find(handle);
  kNccl.require(found != nullptr);
  return *found;
}

void reject(ncclResult_t result, const std::string& why) {
  note("error: NCCL: {}", why);
  const std::scoped_lock lock(state().errorMutex);
  state().errors.push_back(why);
  throw ApiError{result};
}

#define UNSUPPORTED(name) LOCKSTEP_UNSUPPORTED(kNccl, name)
#include "interfaces/libraries/nccl/unsupported.inc"

extern "C" {

const char* ncclGetErrorString(ncclResult_t result) {
  constexpr std::array kTexts{
      "no error",         "unhandled cuda error", "unhandled system error",      "internal error",
      "invalid argument", "invalid usage",        "a remote process has failed", "in progress"};
  return result < kTexts.size() ? kTexts[result] : "unknown result code";
}

const char* ncclGetLastError(ncclComm_t /*communicator*/) {
  const std::scoped_lock lock(state().errorMutex);
  return state().errors.back().c_str();
}

ncclResult_t ncclGetVersion(int* version) {
  return kNccl.guarded([&] { kNccl.deref(version) = NCCL_VERSION_CODE; });
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  return kNccl.guarded([&] {
    const std::scoped_lock lock(state().mutex);
    const Identity identity{::getpid(), ++state().lastNumber};
    std::memcpy(&(kNccl.deref(id) = {}), &identity, sizeof identity);
  });
}

ncclResult_t ncclCommInitAll(ncclComm_t* communicators, int count, const int* devices) {
  return kNccl.guarded([&] {
    kNccl.require(communicators != nullptr && count >= 1 && count <= kMostRanks);
    const auto clique = std::make_shared<Clique>(count);
    for (int rank = 0; rank < count; ++rank) {
      const CUdevice device = devices != nullptr ? devices[rank] : rank;
      CUcontext context = nullptr;
      if (started().cuDevicePrimaryCtxRetain(&context, device) != CUDA_SUCCESS)
        reject(ncclUnhandledCudaError,
               fmt::format("there is no device {}; --devices gives the virtual GPU more", device));
      communicators[rank] = join(clique, rank, device, context);
    }
  });
}

// A rank need not wait for the others: its first call will.
ncclResult_t ncclCommInitRank(ncclComm_t* communicator, int count, ncclUniqueId id, int rank) {
  return kNccl.guarded([&] {
    kNccl.require(communicator != nullptr && count <= kMostRanks && rank >= 0 && rank < count);
    CUcontext context = nullptr;
    check(current().cuCtxGetCurrent(&context));
    *communicator = join(cliqueFor(id, count), rank, currentDevice(), context);
  });
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* communicator, int count, ncclUniqueId id, int rank,
                                    ncclConfig_t* /*config*/) {
  return ncclCommInitRank(communicator, count, id, rank);
}

ncclResult_t ncclCommFinalize(ncclComm_t communicator) {
  return kNccl.guarded([&] { communicatorOf(communicator); });
}

ncclResult_t ncclCommDestroy(ncclComm_t communicator) {
  return kNccl.guarded([&] {
    kNccl.require(communicator == nullptr || state().communicators.removeIfPresent(communicator));
  });
}

ncclResult_t ncclCommAbort(ncclComm_t communicator) {
  if (const auto found = state().communicators.find(communicator)) found->clique->isAborted = true;
  return ncclCommDestroy(communicator);
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t communicator, ncclResult_t* error) {
  return kNccl.guarded([&] {
    kNccl.deref(error) =
        communicatorOf(communicator).clique->isAborted ? ncclRemoteError : ncclSuccess;
  });
}

ncclResult_t ncclCommCount(ncclComm_t communicator, int* count) {
  return give(communicator, count, [](const ncclComm& own) { return own.clique->size; });
}
ncclResult_t ncclCommCuDevice(ncclComm_t communicator, int* device) {
  return give(communicator, device, &ncclComm::device);
}
ncclResult_t ncclCommUserRank(ncclComm_t communicator, int* rank) {
  return give(communicator, rank, &ncclComm::rank);
}

// Registration only makes a real one faster.
ncclResult_t ncclCommRegister(ncclComm_t communicator, void* buffer, size_t /*bytes*/,
                              void** handle) {
  return kNccl.guarded([&] {
    communicatorOf(communicator);
    kNccl.deref(handle) = buffer;
  });
}

ncclResult_t ncclCommDeregister(ncclComm_t communicator, void* /*handle*/) {
  return ncclCommFinalize(communicator);
}

ncclResult_t ncclMemAlloc(void** pointer, size_t bytes) {
  return kNccl.guarded(
      [&] { check(current().cuMemAlloc(reinterpret_cast<CUdeviceptr*>(pointer), bytes)); });
}
ncclResult_t ncclMemFree(void* pointer) {
  return kNccl.guarded([&] { check(current().cuMemFree(addressOf(pointer))); });
}

}  // extern "C"
}  // namespace lockstep::libraries::nccl
