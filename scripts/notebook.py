"""Execute a jupytext notebook.

It runs in this process. With no kernel to start, no kernelspec, Jupyter or IPython setting or
socket can come between the notebook and the interpreter that runs the workflow.
"""

from pprint import pformat

import jupytext
from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from IPython.utils.capture import capture_output
from nbformat import NotebookNode, v4
from traitlets.config import Config

from selrate.audit.plain import SOURCES, notebook_settings
from selrate.config.style import Style
from selrate.pipeline.job import current_job
from selrate.render.style import styled


class LastValue(DisplayHook):
    """Displays a cell's last value in every format, where the default prints it as text."""

    def __call__(self, result: object = None) -> None:
        if result is not None:
            display(result)


class Shell(InteractiveShell):
    def enable_gui(self, gui: str | None = None) -> None:
        """Inline figures need no event loop."""


def execute(shell: InteractiveShell, source: str) -> list[NotebookNode]:
    """A cell's outputs. Warnings name this machine's files, so they go to the job's log."""
    with capture_output(stderr=False) as captured:
        shell.run_cell(source).raise_error()
    printed = [v4.new_output("stream", text=captured.stdout)] if captured.stdout else []
    shown = [v4.new_output("display_data", o.data, metadata=o.metadata) for o in captured.outputs]
    return printed + shown


with current_job() as job, styled(Style()):
    notebook = jupytext.reads(job.input.source[0].read_text(encoding="utf-8"), "py:percent")
    shell = Shell.instance(
        config=Config({"HistoryManager": {"enabled": False}}),
        ipython_dir=str(job.output.notebook.parent),
        displayhook_class=LastValue,
    )
    for index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{index}"  # the default is random
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for count, cell in enumerate(code, 1):
        tags = cell.metadata.get("tags", ())
        if "parameters" in tags:
            cell.source = f"seed = {job.params.seed}"
        if "settings" in tags and job.wildcards.name in SOURCES:
            variables = notebook_settings(job.wildcards.name, job.params.sources)
            cell.source = "\n".join(
                f"{name} = {pformat(value, width=100, compact=True, sort_dicts=False)}"
                for name, value in variables.items()
                if name in cell.source  # only Chaurasia's declares `tables`
            )
        cell.update(outputs=execute(shell, cell.source), execution_count=count)
    job.output.notebook.write_text(v4.writes(notebook) + "\n", encoding="utf-8")
