"""Runs a script in a process that already has its libraries: `python forkserver.py SCRIPT ARGS`.

Loading pandas, numba and matplotlib takes longer than most jobs' work. So one server loads each
script's imports once, and forks for every job. Where there is no server, as on a cluster's node,
the command runs the script itself, with the same result. A served job ends when its command or its
run does, however that is killed.

Every job starts this file, so what only the server needs is imported where it is used.
"""

import functools
import gc
import marshal
import os
import signal
import socket
import sys
from collections.abc import Iterable
from contextlib import suppress

ADDRESS = "SELRATE_SERVER"  # the variable that holds the server's socket
_OUTPUTS = (1, 2)  # stdout and stderr
RARE_COLLECTIONS = 200_000  # new objects between two searches for garbage
# In a Latin-1 locale, threadpoolctl cannot load a library with an accent in its path.
# A forked job flushes nothing as it ends, so what it prints is not buffered.
FLAGS = ("-P", "-Xutf8", "-u")
# Kernels take a job's threads themselves, and results must not depend on how many it has.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"), "1")


def start_server(scripts: Iterable[os.PathLike[str]]) -> None:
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
        address = f"{folder.name}/socket"
        listener.bind(address)
        listener.listen(1024)
        server = subprocess.Popen(
            [sys.executable, *FLAGS, __file__, "--serve", str(listener.fileno()), *scripts],
            pass_fds=[listener.fileno()],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        atexit.register(server.communicate)  # which closes its stdin, and waits for it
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


def _launch(command: list[str]) -> None:
    """Have the server run the script, with this process's variables and log, or else run it."""
    with socket.socket(socket.AF_UNIX) as connection:
        if connection.connect_ex(os.environ.pop(ADDRESS, os.devnull)) == 0:
            socket.send_fds(connection, [b" "], _OUTPUTS)
            connection.sendall(marshal.dumps([command, dict(os.environ)]))
            if status := connection.recv(1):
                sys.exit(status[0])
            sys.exit("Error: the job was killed, perhaps for want of memory")
    _run(command)


def _run(command: list[str]) -> None:
    import runpy

    sys.argv = command
    # Not as __main__, which the workers of a user's process pool would run again.
    runpy.run_path(command[0])


def _serve(descriptor: str, *scripts: str) -> None:
    """The run holds the other end of stdin, which so becomes readable when the run ends."""
    import select

    listener = socket.socket(fileno=int(descriptor))
    coming = list(scripts)
    while True:
        timeout = 0 if coming else None
        ready, _, _ = select.select([listener, sys.stdin], [], [], timeout)
        if sys.stdin in ready:
            break
        if ready:
            _fork_job(listener)
            _reap(os.WNOHANG)
        else:
            _preload(coming.pop(0))
    listener.close()
    _reap(0)
    os._exit(0)  # taking the libraries apart would only keep the run waiting


def _fork_job(listener: socket.socket) -> None:
    connection, _ = listener.accept()
    # The request is cut short if the command has been killed meanwhile.
    with connection, connection.makefile("rb") as request, suppress(EOFError):
        _, outputs, _, _ = socket.recv_fds(connection, 1, len(_OUTPUTS))
        command, variables = marshal.load(request)
        _preload(command[0])
        gc.freeze()  # a search for garbage would make each job copy the server's memory
        if os.fork() == 0:
            listener.close()
            os.environ.update(variables)
            _answer(connection, command, outputs)
    for output in outputs:
        os.close(output)


def _reap(options: int) -> None:
    """Collect the jobs that have ended, or with no `os.WNOHANG` wait for them all."""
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
                # A module's `warm_up` does once what each job would do on first use.
                if warm_up := vars(sys.modules[name]).get("warm_up"):
                    warm_up()
        if "numba" in sys.modules:
            _warm_numba()


@functools.cache
def _warm_numba() -> None:
    """Most of numba is loaded on first use."""
    import numba

    numba.njit(lambda: None)()


def _answer(connection: socket.socket, command: list[str], outputs: list[int]) -> None:
    """Be the job, in a forked process, and send its exit status. This never returns."""
    import select
    import threading
    import traceback

    def end_with_command_or_run() -> None:
        select.select([connection, sys.stdin], [], [])
        _end_job()

    status = 1
    try:
        for output, number in zip(outputs, _OUTPUTS, strict=True):
            os.dup2(output, number)
        threading.Thread(target=end_with_command_or_run, daemon=True).start()
        status = _run_forked(command)
    except SystemExit as stop:
        status = int(stop.code or 0)
    except Exception:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            connection.send(bytes([status]))
        _end_job()


def _run_forked(command: list[str]) -> int:
    import subprocess

    from selrate.support import forks

    forks.is_forked = True
    with suppress(forks.NeedsFreshInterpreter):
        _run(command)
        return 0
    os.setsid()  # so that `_end_job` reaches every process that the script starts
    status = subprocess.call([sys.executable, *FLAGS, __file__, *command], stdin=subprocess.DEVNULL)
    if status < 0:
        _end_job()  # with no status, which tells the command that the job was killed
    return status


def _end_job() -> None:
    """End this process, and its group if it leads one."""
    with suppress(ProcessLookupError):
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


if __name__ == "__main__":
    os.environ.update(ONE_THREAD)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C needs no traceback
    # Libraries' objects live as long as the process, so searching them for garbage is wasted.
    gc.set_threshold(RARE_COLLECTIONS)
    if sys.argv[1] == "--serve":
        _serve(*sys.argv[2:])
    _launch(sys.argv[1:])
