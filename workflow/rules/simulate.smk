# A study's replicates are divided into shards, each about a minute's work at most.


rule generate:
    """Draw one shard's data sets."""
    input:
        plugins=plugins,
    output:
        data=temp(SHARDS / "{study}/{part}/{replicates}.data"),
    log:
        LOGS / "generate/{study}/{part}/{replicates}.log",
    threads: THREADS
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        study=part_settings,
        seed=config["seed"],
    shell:
        python("scripts/generate.py")


rule estimate:
    """Select a model in each of a shard's data sets, and count the outcomes."""
    input:
        data=rules.generate.output.data,
        plugins=plugins,
    output:
        counts=SHARDS / "{study}/{part}/{replicates}.npz",
    log:
        LOGS / "estimate/{study}/{part}/{replicates}.log",
    # Each shard of data is used up before more are drawn, which bounds the disk in use.
    priority: 1
    threads: THREADS
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        study=part_settings,
        seed=config["seed"],
    shell:
        python("scripts/estimate.py")


rule merge:
    """Add up a study's shards into its rates."""
    input:
        shards=counted_shards,
        plugins=plugins,
    output:
        rates="results/rates/{study}.csv",
        counts=WORK / "counts/{study}.npz",
    log:
        LOGS / "merge/{study}.log",
    wildcard_constraints:
        study=one_of(CONFIG.studies),
    localrule: True
    params:
        study=lambda wildcards: settings_of(CONFIG.studies[wildcards.study]),
        seed=config["seed"],
    shell:
        python("scripts/merge.py")
