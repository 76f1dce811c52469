# Transforms, trainings and their evaluation.

WARM_UP = MELODY_SETTINGS["warm_up"]
FIRST_SEED = MELODY_SETTINGS["seeds"][0]
HELD_OUT = f"{MELODY}/dataset/{MELODY_SETTINGS['report_on']}"


def melody_checkpoint(model):
    """The file of resume state for a model's name, in which wildcards are filled in."""
    return lambda wildcards: Path(f"{MELODY}/checkpoints/{model.format(**wildcards)}.safetensors")


rule fit_transforms:
    input:
        rules.check_dataset.output,
        train=rules.compute_attributes.output.train,
    output:
        fitted=directory(f"{MELODY}/transforms/{{attribute}}"),
    log:
        f"{RESULTS}/logs/fit_transforms/{{attribute}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/fit_transforms/{{attribute}}.tsv"
    threads: 1
    resources:
        mem_mb=1500,
        runtime=10,
    params:
        **step("melody/fit_transforms", attribute=lambda wildcards: wildcards.attribute),
    shell:
        STEP


rule warm_up_vae:
    input:
        rules.check_dataset.output,
        train=rules.compute_attributes.output.train,
    output:
        model=directory(f"{MELODY}/models/warm_up-s{{seed}}"),
        history=f"{MELODY}/histories/warm_up-s{{seed}}.csv",
    log:
        f"{RESULTS}/logs/warm_up_vae/{{seed}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/warm_up_vae/{{seed}}.tsv"
    threads: 1
    resources:
        **GPU,
        mem_mb=16000,
        runtime=720,
    params:
        **step(
            "melody/warm_up_vae",
            checkpoint=melody_checkpoint("warm_up-s{seed}"),
            attributes=WARM_UP["attributes"] or REGULARISED,
            shape=MELODY_SETTINGS["vae"]["shape"],
            settings=MELODY_SETTINGS["vae"]["training"] | {"steps": WARM_UP["steps"]},
            seed=lambda wildcards: int(wildcards.seed),
        ),
    shell:
        STEP


def vae_inputs(wildcards):
    job = VAES[wildcards.vae]
    inputs = {"fitted": expand(rules.fit_transforms.output.fitted, attribute=job.attributes)}
    if WARM_UP["steps"]:
        inputs["start"] = f"{MELODY}/models/warm_up-s{job.seed}"
    return inputs


rule train_vae:
    input:
        unpack(vae_inputs),
        train=rules.compute_attributes.output.train,
    output:
        model=directory(f"{MELODY}/models/{{vae}}"),
        history=f"{MELODY}/histories/{{vae}}.csv",
    log:
        f"{RESULTS}/logs/train_vae/{{vae}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/train_vae/{{vae}}.tsv"
    threads: 1
    resources:
        **GPU,
        mem_mb=16000,
        runtime=1440,
    params:
        **step(
            "melody/train_vae",
            checkpoint=melody_checkpoint("{vae}"),
            job=lambda wildcards: asdict(VAES[wildcards.vae]),
            shape=MELODY_SETTINGS["vae"]["shape"],
            settings=MELODY_SETTINGS["vae"]["training"],
        ),
    shell:
        STEP


rule train_fader:
    input:
        rules.check_dataset.output,
        train=rules.compute_attributes.output.train,
        validation=rules.compute_attributes.output.validation,
    output:
        model=directory(f"{MELODY}/models/{{fader}}"),
        history=f"{MELODY}/histories/{{fader}}.csv",
    log:
        f"{RESULTS}/logs/train_fader/{{fader}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/train_fader/{{fader}}.tsv"
    threads: 1
    resources:
        **GPU,
        mem_mb=8000,
        runtime=480,
    params:
        **step(
            "melody/train_fader",
            checkpoint=melody_checkpoint("{fader}"),
            attributes=lambda wildcards: FADERS[wildcards.fader],
            shape=MELODY_SETTINGS["fader"]["shape"],
            settings=MELODY_SETTINGS["fader"]["training"],
            seed=FIRST_SEED,
        ),
    shell:
        STEP


rule evaluate_vae:
    input:
        model=rules.train_vae.output.model,
        held_out=HELD_OUT,
    output:
        evaluation=directory(f"{MELODY}/evaluations/{{vae}}"),
    log:
        f"{RESULTS}/logs/evaluate_vae/{{vae}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/evaluate_vae/{{vae}}.tsv"
    threads: 1
    resources:
        **GPU,
        mem_mb=8000,
        runtime=120,
    params:
        **step("melody/evaluate_vae", settings=MELODY_SETTINGS["evaluation"]),
    shell:
        STEP


rule evaluate_fader:
    input:
        model=rules.train_fader.output.model,
        train=rules.compute_attributes.output.train,
        held_out=HELD_OUT,
    output:
        evaluation=directory(f"{MELODY}/evaluations/{{fader}}"),
    log:
        f"{RESULTS}/logs/evaluate_fader/{{fader}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/evaluate_fader/{{fader}}.tsv"
    threads: 1
    resources:
        **GPU,
        mem_mb=4000,
        runtime=60,
    params:
        **step("melody/evaluate_fader", settings=MELODY_SETTINGS["evaluation"]),
    shell:
        STEP
