// The common case of a built-in operator of PyTorch, whose cost in Python would exceed that of
// small tensors' arithmetic. It declines whatever is unusual; python/lockstep/_hooks/torch has the
// rest.
#include <nanobind/ndarray.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstring>

#include "interfaces/python/bindings.h"

namespace lockstep::python {
namespace {

using namespace nb::literals;

/// Above this, PyTorch copies with all its threads.
constexpr uint64_t kLargestPlainCopy = 1 << 20;

/// What is used of PyTorch. It is only called through Python, so that any version serves.
struct Torch {
  Torch(const nb::module_& torch, nb::object toDevice)
      : tensorType(torch.attr("Tensor")),
        toDlpack(torch.attr("_C").attr("_to_dlpack")),
        fromDlpack(torch.attr("_C").attr("_from_dlpack")),
        emptyLike(torch.attr("empty_like")),
        device(torch.attr("device")("cuda", 0)),
        strided(torch.attr("strided")),
        isConjugate(tensorType.attr("is_conj")),
        isNegated(tensorType.attr("is_neg")),
        strides(tensorType.attr("stride")),
        address(tensorType.attr("data_ptr")),
        toDevice(std::move(toDevice)) {}

  bool isTensor(nb::handle value) const {
    return PyObject_TypeCheck(value.ptr(), reinterpret_cast<PyTypeObject*>(tensorType.ptr())) != 0;
  }

  /// Its elements are not the bytes in its memory.
  bool isLazy(nb::handle tensor) const {
    return isConjugate(tensor).is(Py_True) || isNegated(tensor).is(Py_True);
  }

  nb::object tensorType, toDlpack, fromDlpack, emptyLike, device, strided;
  nb::object isConjugate, isNegated, strides, address, toDevice;
};

/// Applies `change` to a tensor, or to those in a list or a tuple.
template <class Change>
nb::object mapTensors(const Torch& torch, nb::handle value, Change change) {
  if (torch.isTensor(value)) return change(value);
  if (!PyList_Check(value.ptr()) && !PyTuple_Check(value.ptr())) return nb::borrow(value);
  nb::list items;
  for (const nb::handle item : value) items.append(mapTensors(torch, item, change));
  return PyList_Check(value.ptr()) ? nb::object(items) : nb::tuple(items);
}

/// The CPU tensors that stand for one call's CUDA tensors.
class Views {
 public:
  explicit Views(const Torch& torch) : torch_(torch) {}

  bool areAllPlain() const { return arePlain_; }

  nb::object of(nb::handle value) {
    return mapTensors(torch_, value, [&](nb::handle tensor) { return viewOf(tensor); });
  }

  /// PyTorch can tell that only of tensors with one storage, and these each have their own.
  bool overlap() {
    std::ranges::sort(views_, {}, &View::begin);
    return std::ranges::adjacent_find(views_, [](const View& first, const View& next) {
             return next.begin < first.end;
           }) != views_.end();
  }

  nb::object toDevice(nb::handle result) const {
    for (const View& each : views_) {
      if (each.view.is(result)) return nb::borrow(each.tensor);
    }
    if (!result.attr("layout").is(torch_.strided) || result.attr("is_nested").is(Py_True))
      return torch_.toDevice(result);
    const auto bytes = nb::cast<uint64_t>(result.attr("nbytes"));
    if (bytes == 0 || bytes > kLargestPlainCopy || torch_.isLazy(result))
      return torch_.toDevice(result);
    nb::object tensor = torch_.emptyLike(result, "device"_a = torch_.device);
    if (torch_.strides(tensor).not_equal(torch_.strides(result))) return torch_.toDevice(result);
    const uint64_t storage = embedding().storageOf(nb::cast<uint64_t>(torch_.address(tensor)));
    std::memcpy(reinterpret_cast<void*>(storage),
                reinterpret_cast<void*>(nb::cast<uint64_t>(torch_.address(result))), bytes);
    return tensor;
  }

 private:
  struct View {
    nb::handle tensor;
    nb::object view;
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  nb::object viewOf(nb::handle tensor) {
    for (const View& each : views_) {
      if (each.tensor.is(tensor)) return each.view;
    }
    const nb::object capsule =
        arePlain_ && !torch_.isLazy(tensor)
            ? nb::steal(PyObject_CallOneArg(torch_.toDlpack.ptr(), tensor.ptr()))
            : nb::object();
    auto* layout = static_cast<nb::dlpack::dltensor*>(
        capsule ? PyCapsule_GetPointer(capsule.ptr(), "dltensor") : nullptr);
    if (layout == nullptr || layout->data == nullptr || layout->strides == nullptr ||
        layout->device.device_type != nb::device::cuda::value) {
      PyErr_Clear();
      arePlain_ = false;
      return nb::none();
    }
    int64_t last = 0;
    for (int axis = 0; axis < layout->ndim; ++axis)
      last += std::max<int64_t>(layout->shape[axis] - 1, 0) * layout->strides[axis];
    const uint64_t begin = reinterpret_cast<uint64_t>(layout->data) + layout->byte_offset;
    const uint64_t end = begin + (last + 1) * (layout->dtype.bits * layout->dtype.lanes / 8);
    layout->data = reinterpret_cast<void*>(embedding().storageOf(begin));
    layout->byte_offset = 0;
    layout->device = {nb::device::cpu::value, 0};
    return views_.emplace_back(tensor, torch_.fromDlpack(capsule), begin, end).view;
  }

  const Torch& torch_;
  std::vector<View> views_;
  bool arePlain_ = true;
};

struct QuickCall {
  /// NotImplemented, having done nothing, if it declines. The stream must be idle.
  nb::object operator()(const nb::tuple& positional, const nb::dict& keywords) const {
    Views views(torch);
    nb::list arguments(positional);
    for (const size_t index : tensorPositions) {
      if (index >= positional.size()) break;
      const nb::handle value = positional[index];
      if (!takesNumbers && !torch.isTensor(value) && PyNumber_Check(value.ptr()) != 0)
        return nb::not_implemented();
      arguments[index] = views.of(value);
    }
    nb::dict options;
    for (const auto [name, value] : keywords) options[name] = views.of(value);
    if (!views.areAllPlain() || (writes && views.overlap())) return nb::not_implemented();
    return mapTensors(torch, compute(*arguments, **options),
                      [&](nb::handle result) { return views.toDevice(result); });
  }

  Torch torch;
  nb::object compute;
  std::vector<size_t> tensorPositions;
  bool takesNumbers = false;
  bool writes = false;
};

}  // namespace

void bindQuickCalls(nb::module_& module) {
  nb::class_<QuickCall>(module, "QuickCall")
      .def(
          "__init__",
          [](QuickCall* self, nb::object compute, std::vector<size_t> tensorPositions,
             bool takesNumbers, bool writes, nb::object toDevice) {
            new (self)
                QuickCall{Torch(nb::module_::import_("torch"), std::move(toDevice)),
                          std::move(compute), std::move(tensorPositions), takesNumbers, writes};
          },
          "compute"_a, "tensor_positions"_a, "takes_numbers"_a, "writes"_a, "to_device"_a)
      .def("__call__", &QuickCall::operator(), "positional"_a, "keywords"_a,
           nb::sig("def __call__(self, positional: tuple[object, ...], keywords: dict[str, "
                   "object]) -> object"));
}

}  // namespace lockstep::python
