rule render_table:
    """Write a table as CSV and LaTeX, and its layout for the report."""
    input:
        tables=exhibit_tables,
        template=templates("table.tex.j2"),
        plugins=plugins,
    output:
        csv=reported("results/tables/{name}.csv"),
        tex="results/tables/{name}.tex",
        layout=WORK / "layouts/{name}.json",
    log:
        LOGS / "render_table/{name}.log",
    wildcard_constraints:
        name=one_of(TABLES),
    localrule: True
    params:
        exhibit=exhibit_settings,
        context=exhibit_context,
    shell:
        python("scripts/render_table.py")


rule render_figure:
    """Draw a figure in each format, with a CSV of what it plots. The report needs a PNG."""
    input:
        tables=exhibit_tables,
        plugins=plugins,
    output:
        **{kind: f"figures/{{name}}.{kind}" for kind in CONFIG.style.formats if kind != "png"},
        png=reported(
            "figures/{name}.png" if "png" in CONFIG.style.formats else WORK / "previews/{name}.png"
        ),
        csv="figures/{name}.csv",
    log:
        LOGS / "render_figure/{name}.log",
    wildcard_constraints:
        name=one_of(FIGURES),
    localrule: True
    params:
        exhibit=exhibit_settings,
        context=exhibit_context,
        style=config["style"],
    shell:
        python("scripts/render_figure.py")


rule notebook:
    """Execute a paper's notebook."""
    input:
        source=lambda wildcards: tracked([notebook_file(wildcards.name)]),
    output:
        notebook="results/notebooks/{name}.ipynb",
    log:
        LOGS / "notebook/{name}.log",
    wildcard_constraints:
        name=one_of(CONFIG.notebooks),
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        seed=config["seed"],
        sources=lambda wildcards: plain_sources(wildcards.name),
    shell:
        python("scripts/notebook.py")
