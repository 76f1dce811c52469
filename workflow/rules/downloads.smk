# Published data. Compute nodes may be offline, so downloads run on the submitting node.

from faders.workflow.sources import DOWNLOAD_FOLDER, RECEIPT


def files_of_set(wildcards):
    rows = [row for source in [MIDI, *SOUND_SETS.values()] if source for row in source.files]
    return [
        {key: row[key] for key in ("file", "url", "sha256")}
        for row in rows
        if row["set"] == wildcards.download
    ]


# The data files are not outputs: Snakemake would delete a user's own copy before the job.
rule download_set:
    output:
        receipt=f"{DOWNLOAD_FOLDER}/{{download}}/{RECEIPT}",
    log:
        f"{RESULTS}/logs/download_set/{{download}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/download_set/{{download}}.tsv"
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=240,
    params:
        **step(
            "data/download_set",
            files=files_of_set,
            copies=[Path(copy) for copy in config["downloads"]["copies"]],
            retries=config["downloads"]["retries"],
        ),
    shell:
        STEP
