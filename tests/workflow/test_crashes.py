"""After a crash, one plain run gives what a clean build gives. Two runs never share a folder."""

import os
import shlex
import signal
import time

import pytest
from throwaway import SELRATE, TINY, Folder, can_unshare, wait_for_end

RATES = "results/rates/small.csv"
RESEEDED = (*TINY, "--config", "seed=1")


@pytest.fixture
def no_server(tmp_path):
    """Jobs then start by themselves, as on a cluster: this socket's path would be too long."""
    (long := tmp_path / ("x" * 120)).mkdir()
    return {"TMPDIR": str(long)}


def test_a_run_killed_at_each_stage_in_turn(empty, tiny, no_server):
    for rule in ("generate", "estimate", "render_figure"):
        with empty.paused(rule, *TINY, "--cores", "1") as (run, _):
            os.killpg(run.pid, signal.SIGKILL)
    # This job finishes, but Snakemake never hears of it.
    with empty.paused("render_figure", *TINY, "--cores", "1", **no_server) as (run, job):
        run.kill()
        job.resume()
        wait_for_end(job)
    assert (empty / "figures/figure.pdf").exists()
    empty.run(*TINY)
    assert empty.results() == Folder(tiny).results()
    empty.selrate("verify")


def test_an_orphaned_job_cannot_write_into_the_next_run(built, no_server):
    expected = built.results()
    with built.paused("merge", RATES, *RESEEDED, **no_server) as (run, orphan):
        run.kill()
        run.wait()
        built.run(RATES, *TINY)
        orphan.resume()
        wait_for_end(orphan)
    assert built.results() == expected


def test_a_killed_runs_data_do_not_pile_up(built):
    with built.paused("estimate", RATES, *RESEEDED):
        assert list(built.path.rglob("*.data"))
    built.run("tables", *TINY, "--forcerun", "render_table")
    assert not list(built.path.rglob("*.data"))


def test_a_second_run_is_refused_and_looking_harms_nothing(built):
    expected = built.results()
    (built / "figures/figure.pdf").unlink()
    with built.paused("render_figure", "figures", *TINY) as (run, job):
        # This one has nothing to do, as far as it can see.
        assert "another run is using this folder" in built.run("tables", *TINY, status=2)
        assert "another run is using this folder" in built.selrate("clean", status=2)
        assert "rule generate" in built.run("--dry-run", *RESEEDED)
        assert "update pending" in built.run("--summary", *RESEEDED)
        assert "digraph" in built.run("--dag", *TINY)
        job.resume()
        printed, _ = run.communicate()
        assert run.returncode == 0, printed
    assert built.results() == expected
    built.selrate("verify")


def test_deleted_and_truncated_files_are_rebuilt(built):
    expected = built.results()
    (shard,) = built.path.glob("results/.work/shards/*/*/*.npy")
    shard.with_suffix(".data").write_bytes(b"\x93NUMPY")
    for path in (shard, built / "results/.work/stamps/render_table/table.json"):
        os.truncate(path, 20)
    (built / "results/.work/counts/small.npz").unlink()
    (built / "results/fits/fitted.csv").write_text("criterion\n")
    built.run(*TINY)
    assert built.results() == expected
    built.selrate("verify")


def test_an_input_cut_short_during_a_run_is_not_used(built):
    expected = built.results()
    (built / "results/tables/table.tex").unlink()
    with built.paused("render_table", "tables", *TINY) as (run, job):
        (built / RATES).write_text("".join((built / RATES).read_text().splitlines(True)[:3]))
        job.resume()
        assert f"its input {RATES} is edited" in run.communicate()[0]
    built.run("tables", *TINY)
    assert built.results() == expected


def test_a_file_that_is_put_in_an_outputs_place_during_a_run_is_kept(built):
    (built / RATES).unlink()
    with built.paused("merge", "figures", *TINY) as (run, job):
        (built / "figures/figure.pdf").write_text("mine")
        job.resume()
        assert "Files of yours that were in the way" in run.communicate()[0]
    assert [path.read_text() for path in built.path.glob("results/kept/*/*/*")] == ["mine"]


@pytest.mark.parametrize("job_fails", [False, True])
def test_a_file_that_is_saved_in_an_outputs_place_while_its_job_runs_is_kept(built, job_fails):
    (built / RATES).write_text("first")
    with built.paused("merge", RATES, *TINY) as (run, job):
        (built / RATES).write_text("second")
        job.send_signal(signal.SIGKILL if job_fails else signal.SIGCONT)
        printed = run.communicate()[0]
    assert run.returncode == job_fails
    assert printed.count("is not as the workflow wrote it") == 2
    kept = built.path.glob("results/kept/*/results/rates/*")
    assert sorted(path.read_text() for path in kept) == ["first", "second"]


@pytest.mark.skipif(not can_unshare("--user"), reason="root can write to a read-only folder")
def test_a_read_only_folder_is_refused_in_one_line(built):
    built.call("chmod", "-R", "a-w", ".")
    for command, cause in ((["clean"], "Permission denied"), (["run", *TINY], "cannot write in")):
        printed = built.call("unshare", "--user", *SELRATE, *command, status=2)
        assert cause in printed.splitlines()[-1]
        assert "Traceback" not in printed
    built.call("unshare", "--user", *SELRATE, "verify")
    built.call("chmod", "-R", "u+w", ".")


def test_a_stamp_that_appears_late_is_waited_for(built):
    """As on a cluster's shared file system."""
    stamp, hidden = built / "results/.work/stamps/merge/small.json", built / "hidden"
    (built / "results/tables/table.tex").unlink()
    with built.paused("render_table", "tables", *TINY, "--latency-wait", "60") as (run, job):
        stamp.rename(hidden)
        job.resume()
        while not list(built.path.glob("results/.work/run-*/*/layout.json")):
            time.sleep(0.05)
        time.sleep(0.5)
        hidden.rename(stamp)
        assert "Done." in run.communicate()[0]


def test_a_job_that_is_killed_fails_the_run_and_says_so(built):
    (built / "results/tables/table.tex").unlink()
    with built.paused("render_table", "tables", *TINY) as (run, job):
        job.kill()
        printed = run.communicate()[0]
    assert run.returncode == 1
    assert "Error in rule render_table" in printed
    assert "the job was killed" in printed


@pytest.mark.skipif(not can_unshare("-rm"), reason="mounting a small disk needs user namespaces")
def test_a_full_disk(empty, tiny, tmp_path):
    run = shlex.join([*SELRATE, "run", *TINY, "--cores", "1"])
    (empty / "disk").mkdir()
    # It fills before the first job, while data are written, and once data are gone.
    script = f"""
        set -e
        mount -t tmpfs -o size=8m tmpfs disk; cp -r config disk; cd disk
        starved() {{
            cat /dev/zero > ballast 2> /dev/null || truncate -s -$1 ballast
            if {run} 2>&1; then exit 1; fi
            rm ballast
        }}
        starved 8K; starved 120K
        {run} -- {RATES}
        starved 72K
        {run}
        cp -r results figures ..
    """
    printed = empty.call("unshare", "-rm", "bash", "-c", script)
    assert "Error: [Errno 28] No space left on device" in printed.replace("OSError", "")
    assert empty.results() == Folder(tiny).results()
    empty.selrate("verify")
