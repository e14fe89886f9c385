"""NumPy has no bfloat16, so the tests relabel DLPack capsules of uint16."""

import ctypes

import numpy as np

UINT, BFLOAT = 1, 4
# In a DLTensor, the type's code follows the data pointer, the device and the rank.
CODE_OFFSET = ctypes.sizeof(ctypes.c_void_p) + 12

capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Relabelled:
    def __init__(self, array, old_code, new_code):
        self.array, self.old_code, self.new_code = array, old_code, new_code

    def __dlpack__(self, **_):
        capsule = self.array.__dlpack__()
        code = ctypes.c_uint8.from_address(capsule_pointer(capsule, b"dltensor") + CODE_OFFSET)
        assert code.value == self.old_code
        code.value = self.new_code
        return capsule

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def from_float32(values):
    """The values must be ones that bfloat16 holds."""
    return Relabelled((values.view(np.uint32) >> 16).astype(np.uint16), UINT, BFLOAT)


def to_float32(array):
    return (np.from_dlpack(Relabelled(array, BFLOAT, UINT)).astype(np.uint32) << 16).view(np.float32)
