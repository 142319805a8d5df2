if CONFIG.audit:

    rule audit:
        """Give each number and claim that a paper prints its verdict."""
        input:
            tables=tables_of(CONFIG.audit.sources(), "measures", "differences"),
            counts=expand(
                rules.merge.output.counts,
                study=[name for name in CONFIG.audit.sources() if name in CONFIG.studies],
            ),
            published=lambda wildcards: tracked(map(published_file, CONFIG.audit.files)),
            plugins=plugins,
        output:
            audit=report("results/audit/audit.csv", caption="../report/audit.rst", category="Audit"),
            readings="results/audit/readings.csv",
            summary="results/audit/summary.csv",
            quoted="results/audit/values.csv",
        log:
            LOGS / "audit.log",
        resources:
            mem_mb=1000,
            runtime=30,
        params:
            audit=Inert(config["audit"]),
            sources=Inert(settings_behind(CONFIG.audit.sources())),
        shell:
            python("scripts/audit.py")

    rule numbers:
        """Write a LaTeX macro for each number that the audit computed."""
        input:
            audit=rules.audit.output.audit,
            quoted=rules.audit.output.quoted,
        output:
            tex="results/manuscript/numbers.tex",
        log:
            LOGS / "numbers.log",
        localrule: True
        shell:
            python("scripts/write_numbers.py")


if CROSSCHECKED:

    rule crosscheck:
        """Hold the engine to the plain replication in the papers' notebooks."""
        input:
            notebooks=lambda wildcards: tracked(map(notebook_file, CROSSCHECKED)),
            tables=tables_of([name for name in plain.TABLES if name in CONFIG.sources]),
            plugins=plugins,
        output:
            table="results/audit/crosscheck.csv",
        log:
            LOGS / "crosscheck.log",
        resources:
            mem_mb=1000,
            runtime=10,
        params:
            sources=plain_sources(*CROSSCHECKED),
            seed=config["seed"],
        shell:
            python("scripts/crosscheck.py")
