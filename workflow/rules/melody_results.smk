# Tables, figures and samples. All of them read saved evaluations, and none runs a model.

MELODY_TABLES = [
    "regularisation",
    "several_attributes",
    "steering",
    "realism",
    "edits",
    "box_cox",
    "transforms",
]
FITTED = expand(rules.fit_transforms.output.fitted, attribute=REGULARISED)
DRAWN_VAES = {name: job for name, job in VAES.items() if job.seed == FIRST_SEED}
WARM_UPS = [f"warm_up-s{FIRST_SEED}"] if WARM_UP["steps"] else []
FEATURED = [*list(FADERS)[:1], *featured_vaes(MELODY_SETTINGS)]


def evaluations(models):
    return [f"{MELODY}/evaluations/{model}" for model in models]


rule tabulate_melody:
    input:
        vaes=evaluations(VAES),
        faders=evaluations(FADERS),
        fitted=FITTED,
        splits=[rules.compute_attributes.output.train, HELD_OUT],
    output:
        tables=expand(
            f"{MELODY}/tables/{{table}}.{{suffix}}", table=MELODY_TABLES, suffix=["csv", "tex"]
        ),
    log:
        f"{RESULTS}/logs/tabulate_melody.log",
    benchmark:
        f"{RESULTS}/benchmarks/tabulate_melody.tsv"
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("melody/tabulate_melody", jobs=[asdict(job) for job in VAES.values()]),
    shell:
        STEP


rule draw_melody_figures:
    input:
        vaes=evaluations(DRAWN_VAES),
        faders=evaluations(FADERS),
        featured=evaluations(FEATURED),
        fitted=FITTED,
        histories=expand(
            f"{MELODY}/histories/{{model}}.csv", model=[*DRAWN_VAES, *WARM_UPS, *FADERS]
        ),
    output:
        figures=directory(f"{MELODY}/figures"),
    log:
        f"{RESULTS}/logs/draw_melody_figures.log",
    benchmark:
        f"{RESULTS}/benchmarks/draw_melody_figures.tsv"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        **step("melody/draw_melody_figures", jobs=[asdict(job) for job in DRAWN_VAES.values()]),
    shell:
        STEP


rule write_samples:
    input:
        featured=evaluations(FEATURED),
    output:
        audio=directory(f"{MELODY}/audio"),
    log:
        f"{RESULTS}/logs/write_samples.log",
    benchmark:
        f"{RESULTS}/benchmarks/write_samples.tsv"
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("melody/write_samples"),
    shell:
        STEP
