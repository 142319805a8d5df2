"""Runs a script in a process that already has its libraries: `python forkserver.py SCRIPT ARGS`.

Loading pandas, numba and matplotlib takes longer than most jobs' work. So one server loads each
script's imports once, and forks for every job. Where there is no server, as on a cluster's node,
the command runs the script itself, with the same result. Every job starts this file, so what only
the server needs is imported where it is used.
"""

import functools
import gc
import json
import os
import socket
import sys
from collections.abc import Iterable
from contextlib import suppress

ADDRESS = "SELRATE_SERVER"
# In a Latin-1 locale, threadpoolctl cannot load a library with an accent in its path.
FLAGS = ("-P", "-Xutf8")
# Kernels take a job's threads themselves, and results must not depend on how many it has.
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"), "1")


def start_server(scripts: list[str]) -> None:
    """Serve the commands that this process starts, until it ends. Only Linux forks safely.

    While it has nothing else to do, the server loads what `scripts` import.
    """
    import atexit
    import subprocess
    import tempfile

    if sys.platform != "linux" or ADDRESS in os.environ:
        return
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        folder = tempfile.TemporaryDirectory(prefix="selrate-")  # only its owner can enter it
        atexit.register(folder.cleanup)
        listener.bind(address := f"{folder.name}/socket")
        listener.listen(1024)
        server = subprocess.Popen(
            [sys.executable, *FLAGS, __file__, "--serve", str(listener.fileno()), *scripts],
            pass_fds=[listener.fileno()],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        atexit.register(server.communicate)
        os.environ[ADDRESS] = address


def compile_by_hash(sources: Iterable[os.PathLike[str]]) -> None:
    """Make sure that jobs will run these modules as they now are.

    Python reuses bytecode while its source has the same size and the same time in whole seconds,
    which an edit can leave true. Bytecode that carries its source's hash has no such gap (PEP 552).
    """
    import py_compile
    from importlib.util import cache_from_source

    for source in map(os.fspath, sources):
        # A read-only install cannot be edited either.
        with suppress(OSError), open(cache_from_source(source), "rb") as bytecode:  # noqa: PTH123
            # Byte 4 is 0 in bytecode that goes by time. Python keeps the other kind up to date.
            if bytecode.read(5).endswith(b"\0"):
                mode = py_compile.PycInvalidationMode.CHECKED_HASH
                py_compile.compile(source, invalidation_mode=mode, quiet=2)


def _request(command: list[str]) -> int | str:
    with socket.socket(socket.AF_UNIX) as connection:
        if connection.connect_ex(os.environ.get(ADDRESS, os.devnull)):
            return _run(command)
        socket.send_fds(connection, [json.dumps(command).encode()], [0, 1, 2])
        status = connection.recv(1)
    return status[0] if status else "Error: the job was killed, perhaps for want of memory"


def _serve(descriptor: str, *scripts: str) -> None:
    import select
    import signal

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    listener, coming = socket.socket(fileno=int(descriptor)), list(scripts)
    while sys.stdin not in (
        ready := select.select([listener, sys.stdin], [], [], 0 if coming else None)[0]
    ):
        if not ready:
            _preload(coming.pop(0))
            continue
        with listener.accept()[0] as connection:
            message, streams, *_ = socket.recv_fds(connection, 65536, 3)
            if message:
                _preload((command := json.loads(message))[0])
                gc.freeze()
                if not os.fork():
                    listener.close()
                    _answer(connection, command, streams)
        for stream in streams:
            os.close(stream)
        _reap(os.WNOHANG)
    listener.close()
    _reap(0)
    os._exit(0)  # taking the libraries apart would only keep the run waiting


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


@functools.cache
def _preload(script: str) -> None:
    """A failure is left for the job to meet, and to report."""
    from importlib import import_module
    from pathlib import Path

    from selrate.support.sources import outline

    with suppress(Exception):
        for name in outline(Path(script)).imports:
            with suppress(ModuleNotFoundError):  # `from a import b` need not name a module
                import_module(name)
        if "numba" in sys.modules:
            _warm_numba()
        if "matplotlib" in sys.modules:
            _warm_matplotlib()


@functools.cache
def _warm_numba() -> None:
    """Most of numba is loaded on first use."""
    import numba

    numba.njit(lambda: None)()


@functools.cache
def _warm_matplotlib() -> None:
    """So are matplotlib's writers, its font tools and its parser of mathematics."""
    import io

    import matplotlib.figure

    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams["pdf.fonttype"] = 42
        (figure := matplotlib.figure.Figure((1, 1))).text(0, 0, "warm $up$")
        for kind in ("pdf", "png", "svg"):
            figure.savefig(io.BytesIO(), format=kind)


def _answer(connection: socket.socket, command: list[str], streams: list[int]) -> None:
    import threading

    def end_with_caller() -> None:
        with suppress(OSError):
            connection.recv(1)
        os._exit(1)

    try:
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        threading.Thread(target=end_with_caller, daemon=True).start()
        connection.send(bytes([_run(command)]))
    finally:
        os._exit(0)


def _run(command: list[str]) -> int:
    import runpy
    import traceback

    sys.argv, status = command, 0
    try:
        runpy.run_path(command[0], run_name="__main__")
    except SystemExit as stop:
        status = stop.code % 256 if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException:
        traceback.print_exc()
        status = 1
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    return status


if __name__ == "__main__":
    os.environ.update(_ONE_THREAD)
    # Libraries' objects live as long as the process, so searching them for garbage is wasted.
    gc.set_threshold(200_000)
    if sys.argv[1] == "--serve":
        _serve(*sys.argv[2:])
    ending = _request(sys.argv[1:])
    gc.freeze()
    sys.exit(ending)
