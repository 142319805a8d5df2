rule compare_table:
    """Write a table as LaTeX with its paper's printed values beside ours."""
    input:
        layout=rules.render_table.output.layout,
        audit=lambda wildcards: rules.audit.output.audit,
        template=templates("table.tex.j2"),
    output:
        tex="results/manuscript/{name}.tex",
    log:
        LOGS / "compare_table/{name}.log",
    wildcard_constraints:
        name=one_of(CONFIG.printed_tables),
    localrule: True
    shell:
        python("scripts/compare_table.py")


rule report:
    """Show every exhibit and verdict on one page."""
    input:
        results=results(),
        crosscheck=rules.crosscheck.output if CROSSCHECKED else [],
        tables=tables_of(COMPUTED, "measures", "differences"),
        layouts=expand(rules.render_table.output.layout, name=TABLES),
        pictures=expand(rules.render_figure.output.png, name=FIGURES),
        audit=rules.audit.output if CONFIG.audit else [],
        templates=templates("report*"),
        plugins=plugins,
    output:
        html="results/report.html",
    log:
        LOGS / "report.log",
    localrule: True
    params:
        config=config,
        invocation=INVOCATION,
        tables=TABLES,
        figures=FIGURES,
    shell:
        python("scripts/report.py")


rule provenance:
    """Record the config, the versions and each output's SHA-256."""
    input:
        results=results(),
        report=rules.report.output.html,
    output:
        json="results/provenance.json",
    log:
        LOGS / "provenance.log",
    localrule: True
    params:
        config=config,
        invocation=INVOCATION,
    shell:
        python("scripts/provenance.py")
