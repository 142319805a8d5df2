"""The commands that work on a folder: run, init, verify, clean and schema."""

import atexit
import gc
import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from selrate.pipeline.locations import PROJECT, located
from selrate.support.errors import InputError

_OVERLAY_OPTIONS = ("--configfile", "--configfiles")
# On a cluster, --cores would cap the whole run at the size of the login node.
_SETS_CORES = re.compile(r"-[cje]|--(cores|jobs|executor|profile)(=|$)")


class _Verbatim(click.Command):
    """Passes on every argument, where click would drop `--`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args not in (["-h"], ["--help"]):
            args = ["--", *args]
        return super().parse_args(ctx, args)


@click.command(cls=_Verbatim)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[SNAKEMAKE ARGS]")
def run(arguments: tuple[str, ...]) -> None:
    """Run the workflow in this folder, on all cores unless told otherwise.

    Arguments go to Snakemake. Write targets before --configfile, which takes several files.
    """
    from selrate.support.forkserver import ONE_THREAD, RARE_COLLECTIONS

    # Most of a short run is loading libraries. Searching them for garbage would add a fifth.
    gc.set_threshold(RARE_COLLECTIONS)
    atexit.register(gc.freeze)
    # Snakemake loads numpy, whose idle threads would spin. A user's own setting stands.
    os.environ.update(ONE_THREAD | os.environ)
    words = [*_packaged(arguments)]
    if profile := os.environ.get("SNAKEMAKE_PROFILE"):
        os.environ["SNAKEMAKE_PROFILE"] = str(located(profile))
    if profile in (None, "", "none") and not any(map(_SETS_CORES.match, words)):
        words = ["--cores=all", *words]
    ours = [f"--snakefile={PROJECT}/Snakefile", f"--workflow-profile={PROJECT}/profiles/default"]
    sys.argv = ["snakemake", *ours, *words]
    from snakemake.cli import main

    main()


def _packaged(arguments: tuple[str, ...]) -> Iterator[str]:
    """The arguments, with selrate's own overlays and profiles where this folder has none."""
    from selrate.pipeline.overlays import checked

    option = ""  # the last one seen, which takes the words up to the next
    for word in arguments:
        value = word
        if word.startswith("-"):
            option, _, value = word.partition("=")
        prefix = word.removesuffix(value)
        if value and option in _OVERLAY_OPTIONS:
            if not value.endswith((".yaml", ".yml", ".json")) and not Path(value).is_file():
                raise InputError(f"{value} is no config file; write targets before --configfile")
            yield f"{prefix}{checked(value)}"
        elif value and option == "--profile":
            yield f"{prefix}{located(value)}"
        else:
            yield word


@click.command()
def init() -> None:
    """Copy the packaged config into ./config, to edit. `selrate run` then uses the copy."""
    source = PROJECT / "config"
    target = Path("config")
    files = [path.relative_to(source) for path in sorted(source.rglob("*")) if path.is_file()]
    if taken := [target / name for name in files if (target / name).exists()]:
        raise InputError(f"{taken[0]} already exists; nothing was copied")
    for name in files:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)
    click.echo("Wrote config/. Its README.md explains every key.")


@click.command()
@click.option(
    "--configfile",
    "configfiles",
    multiple=True,
    help="Check against this overlay, not the recorded ones.",
)
def verify(configfiles: tuple[str, ...]) -> None:
    """Name each output that was edited, is missing or is out of date. Exits 1 if there is one."""
    from selrate.pipeline import verify

    outputs, overlays = verify.verify(list(configfiles))
    config = " and ".join(overlays) or "the default config"
    if faults := [f"{path}: {fault}" for path, fault in sorted(outputs.items()) if fault]:
        click.echo("\n".join([*faults, f"Not current for {config}: {len(faults)}."]))
        sys.exit(1)
    click.echo(f"All {len(outputs)} outputs are current for {config}.")


@click.command()
def clean() -> None:
    """Remove what the workflow made in this folder. Edited outputs and other files stay."""
    from selrate.pipeline import folder

    removed, kept = folder.clean()
    for path in kept:
        click.echo(f"{path}: edited, so kept")
    click.echo(f"Removed {removed} outputs.")


@click.command()
def schema() -> None:
    """Print the config's JSON Schema."""
    from selrate.support.schema import Strict

    # Keys get their descriptions here alone: reading them from the source would slow every job.
    Strict.model_config["use_attribute_docstrings"] = True
    from selrate.config.config import Config

    click.echo(json.dumps(Config.model_json_schema(), indent=2, ensure_ascii=False))
