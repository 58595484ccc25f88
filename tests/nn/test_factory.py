"""The choice of a back end, on GPUs that a stand-in for NVIDIA's driver makes up."""

import json
import os
import re
import shutil
import subprocess
from itertools import takewhile

import pytest

H100 = "NVIDIA H100,90,132,50"
RTX_2060 = "NVIDIA GeForce RTX 2060,75,30,3"
RTX_4060 = "NVIDIA GeForce RTX 4060,89,24,24"
GTX_1080 = "NVIDIA GeForce GTX 1080,61,20,2"


class Machine:
    """A copy of the program, beside a cuDNN that cannot be loaded: a real one would want the real driver."""

    def __init__(self, program, build, model):
        self.program, self.model = program, model
        self.image = program.path.with_name("image")
        self.environment = {**os.environ, "LD_LIBRARY_PATH": str(build / "stand-in"), "STAND_IN_IMAGE": str(self.image)}

    def settings(self, gpus=RTX_4060, fault="", cuda=99000):
        return {**self.environment, "STAND_IN_GPUS": gpus, "STAND_IN_FAULT": fault, "STAND_IN_CUDA": str(cuda)}

    def run(self, *arguments, command=("eval",), **machine):
        return self.program.run(*command, "--model", self.model, *arguments, env=self.settings(**machine))

    def choice(self, *arguments, **machine):
        """The warnings, and where the network runs."""
        done = self.run(*arguments, **machine)
        assert done.returncode == 0, done.stderr
        return re.findall("warning: (.*)", done.stderr), re.search("info: .*? on (.*), batches", done.stderr)[1]

    def loaded(self):
        image = self.image.read_bytes()
        if not image.startswith(b"\x7fELF"):
            return "PTX " + re.search(rb"\.target sm_(\d+)", image)[1].decode()
        # The header's flags hold the architecture, in the second byte from version 8 of NVIDIA's ABI.
        return str(image[48 + (image[8] >= 8)])


@pytest.fixture(scope="module")
def machine(tokin, build, tiny_model, tmp_path_factory):
    program = tmp_path_factory.mktemp("factory") / "tokin"
    shutil.copy(tokin.path, program)
    program.with_name("libcudnn.so.9").write_text("not a library")
    machine = Machine(type(tokin)(program), build, tiny_model)
    if "built without CUDA" in machine.run().stderr:
        pytest.skip("built without the GPU kernels")
    return machine


@pytest.mark.parametrize(
    ("gpu", "flags", "evaluator", "image"),
    [
        (H100, [], "tower kernel, fp16-tc", "90"),
        (H100, ["--kernel", "mma"], "mma kernel, fp16-tc, fp32 sums", "90|PTX 80"),
        (H100, ["--precision", "int8-tc"], "mma kernel, int8-tc", "90|PTX 80"),
        (H100, ["--kernel", "mma", "--architecture", "turing"], "mma kernel for turing, fp16-tc, fp16 sums", "PTX 75"),
        (RTX_2060, [], "mma kernel, fp16-tc, fp16 sums", "75"),
        (RTX_2060, ["--sums", "fp32"], "mma kernel, fp16-tc, fp32 sums", "75"),
        ("NVIDIA A100,80,108,40", [], "mma kernel, fp16-tc, fp32 sums", "80"),
        ("Orin,87,16,4", [], "mma kernel, fp16-tc, fp16 sums", "8."),
        (RTX_4060, ["--precision", "int8-tc"], "mma kernel, int8-tc", "8."),
        (RTX_4060, ["--precision", "fp8-tc"], "mma kernel, int8-tc", "8."),
        ("A card to come,130,48,48", [], "mma kernel, fp16-tc, fp16 sums", "PTX 80"),
        ("NVIDIA GeForce GTX 1660 SUPER,75,22,1", [], "mma kernel, fp16", "75"),
        ("NVIDIA T400,75,6,1", ["--precision", "int8-tc"], "mma kernel, fp16", "75"),
        ("GRID T4-16Q,75,40,4", [], "mma kernel, fp16-tc, fp16 sums", "75"),
        ("NVIDIA B200,100,148,126", [], "mma kernel, fp16-tc, fp32 sums", "100|PTX 80"),
        ("Tesla T4,75,40,4", [], "mma kernel, fp16-tc, fp16 sums", "75"),
    ],
)
def test_each_card_gets_its_kernel(machine, gpu, flags, evaluator, image):
    assert machine.choice(*flags, gpus=gpu) == ([], f"{gpu.split(',')[0]}, {evaluator}")
    assert re.fullmatch(image, machine.loaded())


@pytest.mark.parametrize("kernel", ["auto", "tower", "mma"])
@pytest.mark.parametrize(("precision", "taken"), [("fp16-tc", "fp16-tc, fp32 sums"), ("fp8-tc", "int8-tc")])
def test_what_was_chosen_for_the_resnet_runs_the_default_network(machine, build, kernel, precision, taken):
    machine = Machine(machine.program, build, build / "models" / "default.onnx")
    choice = machine.choice("--kernel", kernel, "--precision", precision, gpus=H100)
    assert choice == ([], f"NVIDIA H100, mma kernel, {taken}")


def test_a_small_card_gets_small_batches_and_few_threads(machine, tmp_path):
    (tmp_path / "start.sfen").write_text("startpos\n")
    done = machine.run(tmp_path / "start.sfen", "--time", 20, "--hash", 16, "--json", command=("bench", "search"))
    report = json.loads(done.stdout)
    assert report["batch_size"] == 48
    assert report["threads"] == min(4, max(2, len(os.sched_getaffinity(0)) - 1))


def test_the_clock_benchmark_counts_late_answers(tokin, machine):
    flags = ["--moves", 3, "--first-time", 20, "--byoyomi", 5, "--hash", 16, "--model", machine.model]
    report = tokin.json("bench", "clock", *flags, env=machine.settings())
    assert (report["games"], report["moves"]) == (1, 3)
    assert (report["late"] > 0) == (report["slowest_ms"] > 5)


@pytest.mark.parametrize(
    "function",
    ["cuInit", "cuDevicePrimaryCtxRetain", "cuModuleLoadData", "cuMemAlloc_v2", "cuMemHostAlloc", "cuEventSynchronize"],
)
def test_any_failure_ends_on_the_cpu_with_one_line(machine, function):
    (warning,), evaluator = machine.choice(fault=function)
    assert f"{function.removesuffix('_v2')} failed: out of memory" in warning
    assert evaluator.startswith("CPU")
    done = machine.run("--backend", "cuda", fault=function)
    assert (done.returncode, "out of memory" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("flags", "setting", "cause"),
    [
        ([], {"gpus": GTX_1080}, "mma: it needs compute capability 7.5 or later, not 6.1"),
        ([], {"cuda": 11080}, "the driver is too old: it runs CUDA 11.8"),
        (["--device", 3], {}, "there is no GPU 3"),
        (["--precision", "fp32"], {}, "cudnn: "),
    ],
)
def test_the_line_says_why(machine, flags, setting, cause):
    (warning,), evaluator = machine.choice(*flags, **setting)
    assert cause in warning
    assert evaluator.startswith("CPU")


def test_a_failure_leads_to_the_next_kernel(machine):
    (warning,), evaluator = machine.choice(gpus=H100, fault="cuLaunchKernel:1")
    assert "tower: cuLaunchKernel failed" in warning
    assert "mma kernel" in evaluator


def test_fp16_sums_that_overflow_give_way_to_fp32_sums(machine):
    environment = {**machine.settings(), "STAND_IN_OVERFLOW": "0"}
    arguments = ["eval", "--model", machine.model, "--backend", "cuda"]
    done = machine.program.run(*arguments, env=environment)
    assert done.returncode == 0
    assert re.search("warning: the network overflows .* fp32 sums", done.stderr)
    assert "not finite" in machine.program.error(*arguments, "--sums", "fp16", env=environment)


def test_a_gui_hears_of_an_overflow_in_a_search(machine):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
    environment = {**machine.settings(), "STAND_IN_OVERFLOW": "31"}
    with subprocess.Popen(machine.program.path, env=environment, **options) as engine:
        print(
            f"setoption name DNN_Model value {machine.model}\nisready\nposition startpos moves 7g7f 3c3d",
            file=engine.stdin,
        )
        lines = []
        for _ in range(2):
            print("go nodes 200", file=engine.stdin, flush=True)
            lines += takewhile(lambda line: not line.startswith("bestmove"), engine.stdout)
        engine.communicate()
    (warning,) = [line for line in lines if re.search("warning|error", line)]
    assert re.search("overflowed.* fp32 sums", warning)


def test_a_gpu_that_cannot_be_used_is_left_out(machine):
    (warning,), evaluator = machine.choice("--device", "0,1,2", gpus=";".join([RTX_2060, GTX_1080, RTX_4060]))
    assert "GTX 1080" in warning
    assert re.findall("TX \\d+", evaluator) == ["TX 2060", "TX 4060"]


def test_a_kernel_that_can_never_run_is_an_error(machine):
    done = machine.run("--kernel", "tower")
    assert done.returncode == 1
    assert "the tower kernel cannot be used: it needs compute capability 9.0, not 8.9" in done.stderr


# The second allocation is made at load, and the fourth only when the search's batches are made.
@pytest.mark.parametrize("setting", [{"gpus": GTX_1080}, {"fault": "cuMemHostAlloc:2"}, {"fault": "cuMemHostAlloc:4"}])
def test_the_engine_plays_on_without_its_gpu(machine, setting):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(machine.program.path, env=machine.settings(**setting), **options) as engine:
        commands = f"setoption name DNN_Model value {machine.model}\nisready\nposition startpos\ngo nodes 5"
        print(commands, file=engine.stdin, flush=True)
        lines = []
        while not lines or not lines[-1].startswith("bestmove"):
            lines.append(next(engine.stdout))
        engine.communicate()
    assert sum("falling back to the CPU" in line for line in lines) == 1
    assert re.match(r"bestmove \d\w\d\w", lines[-1])


def play_match(machine, folder, *flags, **setting):
    openings = folder / "start.sfen"
    openings.write_text("startpos\n")
    arguments = ["match", "--out", folder / "match", "--openings", openings, "--games", 2, "--nodes", 2, *flags]
    arguments += ["--max-moves", 2, "--second-option", "DNN_Backend=cpu"]
    for side in ("first", "second"):
        arguments += [f"--{side}", machine.program.path, f"--{side}-option", f"DNN_Model={machine.model}"]
    return machine.program.run(*arguments, env=machine.settings(**setting))


@pytest.mark.parametrize("fault", ["cuDevicePrimaryCtxRetain", "cuMemHostAlloc:4"])
def test_a_match_shows_that_an_engine_has_no_gpu(machine, tmp_path, fault):
    done = play_match(machine, tmp_path, fault=fault)
    assert done.returncode == 0
    assert re.findall(r"the (\w+) engine said: .*out of memory.*falling back to the CPU", done.stderr) == ["first"]


def test_a_match_that_asks_for_cuda_plays_no_game_without_it(machine, tmp_path):
    done = play_match(machine, tmp_path, "--first-option", "DNN_Backend=cuda", fault="cuDevicePrimaryCtxRetain")
    assert (done.returncode, "out of memory" in done.stderr) == (1, True)
    assert list(tmp_path.glob("match/games/*")) == []
