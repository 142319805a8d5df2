# A study has one part for its criteria and one for each other method, so adding a method recomputes
# no other. A part's replicates are divided into shards, each about a minute's work at most.
# A method with `seconds` has shards of its own at each n of each scenario.


rule generate:
    """Draw one shard's data sets."""
    input:
        files=part_files,
        plugins=plugins,
    output:
        data=temp(SHARDS / "{study}/{part}/{replicates}.data"),
    log:
        LOGS / "generate/{study}/{part}/{replicates}.log",
    priority: leads_its_family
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
    """Select a model in each of a shard's data sets, and count and measure the outcomes."""
    input:
        data=stored_data,
        files=part_files,
        plugins=plugins,
    output:
        counts=SHARDS / "{study}/{part}/{replicates}.npy",
    log:
        LOGS / "estimate/{study}/{part}/{replicates}.log",
    # Each shard of data is used up before more are drawn, which bounds the disk in use.
    priority: 2
    threads: part_threads
    resources:
        mem_mb=1000,
        runtime=part_minutes,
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
        study=study_settings,
        seed=config["seed"],
    shell:
        python("scripts/merge.py")


rule measure:
    """Summarise a study's measures over its shards, and compare its methods in pairs."""
    input:
        shards=counted_shards,
        plugins=plugins,
    output:
        measures="results/measures/{study}.csv",
        differences="results/differences/{study}.csv",
    log:
        LOGS / "measure/{study}.log",
    wildcard_constraints:
        study=one_of(MEASURED),
    localrule: True
    params:
        study=study_settings,
    shell:
        python("scripts/measure.py")


rule replicates:
    """List each method's measures and estimates in each of a study's data sets."""
    input:
        shards=counted_shards,
        plugins=plugins,
    output:
        replicates="results/replicates/{study}.csv",
    log:
        LOGS / "replicates/{study}.log",
    wildcard_constraints:
        study=one_of(REPLICATED),
    localrule: True
    params:
        study=study_settings,
    shell:
        python("scripts/measure.py")
