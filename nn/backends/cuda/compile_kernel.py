"""Compiles one variant of a GPU kernel with NVRTC, into a C++ fragment that lists its images for kernel_images.cpp.

NVRTC, unlike nvcc, comes as one package from PyPI for any driver, and needs no host compiler or CUDA header. So the
same step serves a build for Windows.
"""

import argparse
import ctypes
import struct
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
# All that the kernels use of the standard library.
CSTDINT = b"""#pragma once
namespace std {
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using int32_t = int;
using uint32_t = unsigned;
using uint64_t = unsigned long long;
}"""


def strings(texts: list[bytes]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * len(texts))(*texts)


class Nvrtc:
    def __init__(self, library: Path) -> None:
        # NVRTC loads this by name, from a folder that the loader may not search.
        self._builtins = [ctypes.CDLL(str(path)) for path in library.parent.glob("libnvrtc-builtins.so.*.*")]
        self._library = ctypes.CDLL(str(library))
        self._library.nvrtcGetErrorString.restype = ctypes.c_char_p

    def _call(self, name: str, *arguments: object) -> None:
        if status := getattr(self._library, f"nvrtc{name}")(*arguments):
            sys.exit(f"nvrtc{name} failed: {self._library.nvrtcGetErrorString(status).decode()}")

    def _output(self, program: ctypes.c_void_p, kind: str) -> bytes:
        size = ctypes.c_size_t()
        self._call(f"Get{kind}Size", program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        self._call(f"Get{kind}", program, buffer)
        return buffer.raw

    def version(self) -> int:
        major, minor = ctypes.c_int(), ctypes.c_int()
        self._call("Version", ctypes.byref(major), ctypes.byref(minor))
        return 1000 * major.value + 10 * minor.value

    def capabilities(self) -> list[int]:
        count = ctypes.c_int()
        self._call("GetNumSupportedArchs", ctypes.byref(count))
        numbers = (ctypes.c_int * count.value)()
        self._call("GetSupportedArchs", numbers)
        return list(numbers)

    def compile(self, source: Path, options: list[str]) -> tuple[bytes, bytes]:
        """The machine code and the PTX."""
        program = ctypes.c_void_p()
        headers = (1, strings([CSTDINT]), strings([b"cstdint"]))
        self._call("CreateProgram", ctypes.byref(program), source.read_bytes(), bytes(source), *headers)
        encoded = [option.encode() for option in ["--std=c++20", "-default-device", f"-I{ROOT}", *options]]
        status = self._library.nvrtcCompileProgram(program, len(encoded), strings(encoded))
        sys.stderr.write(self._output(program, "ProgramLog").rstrip(b"\0").decode())
        if status != 0:
            sys.exit(f"{source} does not compile with {' '.join(options)}")
        return self._output(program, "CUBIN"), self._output(program, "PTX")


def as_words(image: bytes) -> str:
    """Compilers read eight bytes to a number several times faster than one."""
    padded = image + bytes(-len(image) % 8)
    return ",\n".join(f"{word:#x}" for (word,) in struct.iter_unpack("<Q", padded))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nvrtc", type=Path, required=True)
    parser.add_argument("--kernel", type=Path, required=True, help="the folder of its kernel.cu, in backends")
    parser.add_argument("--variant", required=True)
    parser.add_argument("--channels", type=int, required=True)
    parser.add_argument("--architectures", nargs="*", default=[], help="such as 75 or 90a")
    parser.add_argument("--ptx", nargs="*", default=[], help="those of them whose PTX is kept too")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()

    nvrtc = Nvrtc(arguments.nvrtc)
    source = Path(__file__).parents[1] / arguments.kernel / "kernel.cu"
    macros = [f"-DTOKIN_CHANNELS={arguments.channels}", f"-DTOKIN_VARIANT=k{arguments.variant}"]
    lines = []
    for architecture in arguments.architectures:
        capability = int(architecture.removesuffix("a"))
        if capability not in nvrtc.capabilities():
            continue
        machine_code, ptx = nvrtc.compile(source, [f"-arch=sm_{architecture}", *macros])
        images = {"false": machine_code, "true": ptx} if architecture in arguments.ptx else {"false": machine_code}
        for is_ptx, image in images.items():
            key = f'"{arguments.kernel.name}", "{arguments.variant}", {arguments.channels}, {capability}, {is_ptx}'
            lines.append(f"{{ static constexpr std::uint64_t kWords[] = {{\n{as_words(image)}}};")
            lines.append(f"images.push_back({{{key}, {nvrtc.version()}, kWords}}); }}")
    arguments.out.write_text("\n".join(lines) + "\n", encoding="ascii")


if __name__ == "__main__":
    main()
