# Each kind of analysis has its script in scripts/analyses/.


rule fit:
    """Fit a mean function to a study's rates, or a polynomial to its true mean."""
    input:
        counts=lambda wildcards: expand(rules.merge.output.counts, study=analysis_reads(wildcards)),
        plugins=plugins,
    output:
        table="results/fits/{name}.csv",
    log:
        LOGS / "fit/{name}.log",
    wildcard_constraints:
        name=one_of(FITS),
    localrule: True
    params:
        script=analysis_script,
        analysis=lambda wildcards: config["analyses"][wildcards.name],
        sources=lambda wildcards: settings_behind(CONFIG.analyses[wildcards.name].sources()),
    shell:
        python("scripts/analyses/{params.script}.py")


rule analyse:
    """Work out sample sizes, exact rates, comparisons or the audit's evidence. Some simulate."""
    input:
        tables=lambda wildcards: tables_of(analysis_reads(wildcards)),
        plugins=plugins,
    output:
        table="results/analyses/{name}.csv",
    log:
        LOGS / "analyse/{name}.log",
    wildcard_constraints:
        name=one_of(ANALYSES),
    threads: THREADS
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        script=analysis_script,
        analysis=lambda wildcards: config["analyses"][wildcards.name],
        sources=lambda wildcards: settings_behind(CONFIG.analyses[wildcards.name].sources()),
        seed=lambda wildcards: CONFIG.seed if CONFIG.analyses[wildcards.name].simulates else None,
    shell:
        python("scripts/analyses/{params.script}.py")
