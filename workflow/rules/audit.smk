rule audit:
    input:
        RUN.inputs("audit"),
    output:
        report("results/audit/audit.csv", caption="../report/audit.rst", category="Audit"),
        "results/audit/readings.csv",
    log:
        f"{LOGS}/audit.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        command=RUN.command("audit"),
    shell:
        JOB


rule numbers:
    input:
        RUN.inputs("numbers"),
    output:
        "results/manuscript/numbers.tex",
    log:
        f"{LOGS}/numbers.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        command=RUN.command("numbers"),
    shell:
        JOB


rule report:
    input:
        RUN.inputs("report"),
    output:
        "results/report.html",
    log:
        f"{LOGS}/report.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        command=RUN.command("report"),
    shell:
        JOB


rule provenance:
    input:
        RUN.inputs("provenance"),
    output:
        "results/provenance.json",
    log:
        f"{LOGS}/provenance.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        command=RUN.command("provenance"),
    shell:
        JOB
