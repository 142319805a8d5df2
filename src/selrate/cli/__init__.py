"""The command line. Commands import the library when they run, so `--help` is instant."""

import re
from typing import Any

import click

from selrate.cli import plan, rate, select, workflow
from selrate.support.errors import InputError


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            command = self.commands.get(ctx.invoked_subcommand or "", self)
            raise _BadInput(_with_flags(str(error), command)) from None


def _with_flags(message: str, command: click.Command) -> str:
    """The library names its options as `keyword=`; here they are flags."""
    flags = {option.name: option.opts[0] for option in command.params}
    return re.sub(r"`(\w+)=`", lambda m: flags.get(m[1], f"--{m[1].replace('_', '-')}"), message)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="selrate")
def main() -> None:
    """How often does a selection criterion pick the right model?"""


for _command in (workflow.run, workflow.init, workflow.verify, workflow.clean, workflow.schema):
    main.add_command(_command)
for _module in (rate, plan, select):
    main.add_command(_module.command)
