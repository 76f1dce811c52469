# The melody study: from a MIDI corpus to trained models, their tables and their music.

from dataclasses import asdict

from faders.melody.plan import check_settings, featured_vaes, plan_vaes, regularised_attributes

MELODY = f"{RESULTS}/melody"
MELODY_SETTINGS = config["melody"]
try:
    check_settings(MELODY_SETTINGS)
except InputError as error:
    sys.exit(f"Error: {error}")
VAES = plan_vaes(MELODY_SETTINGS)
REGULARISED = regularised_attributes(MELODY_SETTINGS)
FADERS = {name: attributes for name, attributes in MELODY_SETTINGS["faders"].items() if attributes}


wildcard_constraints:
    vae=r"[^/]+-g[^/]+-s\d+",
    fader=r"fader\w*",


include: "melody_dataset.smk"
include: "melody_models.smk"
include: "melody_results.smk"


rule melody_dataset:
    input:
        rules.compute_attributes.output,
        rules.summarise_dataset.output,


rule melody:
    input:
        rules.melody_dataset.input,
        rules.tabulate_melody.output,
        rules.draw_melody_figures.output,
        rules.write_samples.output,
