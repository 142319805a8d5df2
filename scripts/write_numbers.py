"""Write a LaTeX macro for each number that the audit computed, and for its counts of verdicts."""

from selrate.audit.macros import macros
from selrate.pipeline.job import current_job
from selrate.render.tables.latex import newcommands
from selrate.support.tables import read_table

HEADER = "% Written by selrate from results/audit/{audit,values}.csv; see their `macro` column.\n"

with current_job() as job:
    commands = newcommands(macros(read_table(job.input.audit), read_table(job.input.quoted)))
    job.output.tex.write_text(HEADER + commands, encoding="utf-8")
