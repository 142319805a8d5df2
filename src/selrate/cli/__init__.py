"""The command line. Commands import the library when they run, so `--help` is instant."""

from typing import Any

import click

from selrate.cli import plan, rate, select, workflow
from selrate.cli.output import with_flags
from selrate.support.errors import InputError


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as after `| head`
        except (InputError, OSError) as error:
            command = self.commands.get(ctx.invoked_subcommand or "", self)
            raise _BadInput(with_flags(str(error), command)) from None


@click.group(
    cls=_Commands,
    commands=[
        workflow.run,
        workflow.init,
        workflow.verify,
        workflow.clean,
        workflow.schema,
        rate.command,
        plan.command,
        select.command,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="selrate")
def main() -> None:
    """How often does a selection criterion pick the right model?"""
