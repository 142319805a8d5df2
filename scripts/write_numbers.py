"""Write a LaTeX macro for each number that the audit computed, and for its counts of verdicts."""

from selrate.audit.macros import macros
from selrate.pipeline.order import ordered
from selrate.pipeline.tables import read_table
from selrate.render.latex import escape

with ordered() as job:
    lines = [
        "% Written by selrate from results/audit/audit.csv, whose `macro` column is the index."
    ]
    for name, text in macros(read_table(job.input("audit"))).items():
        # In braces, a comma adds no space in mathematics.
        lines.append(rf"\newcommand{{\{name}}}{{{escape(text).replace(',', '{,}')}}}")
    job.outputs["tex"].write_text("\n".join(lines) + "\n", encoding="utf-8")
