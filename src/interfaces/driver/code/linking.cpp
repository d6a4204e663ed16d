// Linking device code. The result is PTX, so that it loads as any module does.
#include <algorithm>

#include "interfaces/driver/code/code_reading.h"
#include "interfaces/driver/code/objects.h"
#include "interfaces/driver/driver.h"

namespace lockstep::driver {

struct Link {
  Options options;
  std::vector<std::string> files;
  std::string image;
};

namespace {

void addToLink(Link& link, CUjitInputType type, std::string_view input) {
  if (type != CU_JIT_INPUT_PTX && type != CU_JIT_INPUT_CUBIN && type != CU_JIT_INPUT_FATBINARY) {
    refuse("linking host objects, archives or NVVM IR; link PTX");
  }
  isa::Code code = codeIn(input, link.options);
  if (!code.set->isText()) refuse("linking AMD code objects");
  std::ranges::move(code.files, std::back_inserter(link.files));
}

}  // namespace

extern "C" {

CUresult cuLinkCreate(unsigned count, CUjit_option* names, void** values, CUlinkState* link) {
  return guarded([&] {
    require(link != nullptr);
    *link = codeObjects().links.add(std::make_shared<Link>(Options(count, names, values)));
  });
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void* data, size_t bytes,
                       const char* /*name*/, unsigned /*count*/, CUjit_option* /*names*/,
                       void** /*values*/) {
  return guarded([&] {
    require(data != nullptr);
    addToLink(*codeObjects().links.get(link), type, {static_cast<const char*>(data), bytes});
  });
}

CUresult cuLinkAddFile(CUlinkState handle, CUjitInputType type, const char* path,
                       unsigned /*count*/, CUjit_option* /*names*/, void** /*values*/) {
  return guarded([&] {
    const std::shared_ptr<Link> link = codeObjects().links.get(handle);
    addToLink(*link, type, contentsOf(path, link->options));
  });
}

CUresult cuLinkComplete(CUlinkState handle, void** image, size_t* bytes) {
  return guarded([&] {
    const std::shared_ptr<Link> link = codeObjects().links.get(handle);
    require(!link->files.empty());
    reading(link->options, CUDA_ERROR_INVALID_PTX, [&] {
      const isa::Code code = isa::extractCode(isa::joinPtx(link->files), nullptr);
      code.set->read(code, kNameOfImage);
    });
    link->options.report("");
    link->image = isa::joinPtx(link->files);
    deref(image) = link->image.data();
    storeIfWanted(bytes, link->image.size() + 1);
  });
}

CUresult cuLinkDestroy(CUlinkState link) {
  return guarded([&] { codeObjects().links.remove(link); });
}

}  // extern "C"
}  // namespace lockstep::driver
